import type { Command } from './command.ts';

export type * from './command.ts';

export const COMMANDS: readonly Command[] = [
  {
    name: 'check',
    summary: 'Explore every reachable state, and prove each property or show the shortest way to break it',
    operands: { usage: '[FILE|FOLDER]...', min: 0, max: Number.POSITIVE_INFINITY },
    options: [
      { name: 'max-states', value: 'N', help: 'Stop a machine after N states' },
      { name: 'max-memory', value: 'SIZE', help: 'Stop when the search needs more, as in 512M or 4G (default: half)' },
      { name: 'timeout', value: 'TIME', help: 'Stop after this long in all, as in 500ms, 30s or 5m' },
      { name: 'threads', value: 'N', help: 'Threads for a large search (default: one a core); results are the same' },
    ],
    examples: [
      ['poly check', 'every .poly file in and below this folder'],
      ['poly check refund.poly --json', 'one file, for a program to read'],
      ['poly check models --timeout 30s', 'give up after 30 seconds, and show what was found'],
    ],
    personOnly: false,
    load: async () => (await import('./check.ts')).run,
  },
];
