import type { Command } from './command.ts';

export const GRADE_COMMANDS: readonly Command[] = [
  {
    name: 'grade',
    summary: 'Break the program in small ways, and show which of the breaks its properties miss',
    operands: { usage: '[FILE|FOLDER]...', min: 0, max: Number.POSITIVE_INFINITY },
    options: [
      { name: 'min', value: 'PERCENT', help: 'The share of mutants that must be caught, as 80 or 80% (default: 80)' },
      { name: 'set', value: 'NAME=VALUE', repeatable: true, help: 'Give a `const` another value' },
      { name: 'max-states', value: 'N', help: 'Stop each search after N states' },
      { name: 'max-memory', value: 'SIZE', help: 'Stop a search that needs more, as in 512M or 4G (default: half)' },
      { name: 'timeout', value: 'TIME', help: 'Stop after this long in all, as in 500ms, 30s or 5m' },
      { name: 'threads', value: 'N', help: 'Threads for a large search (default: one a core); results are the same' },
    ],
    examples: [
      ['poly grade', 'every .poly file in and below this folder'],
      ['poly grade refund.poly --min 95', 'ask for more than the usual 80%'],
      ['poly grade sale.poly --set BUYERS=2', 'a smaller system is graded sooner'],
    ],
    personOnly: false,
    load: async () => (await import('./grade.ts')).run,
  },
];
