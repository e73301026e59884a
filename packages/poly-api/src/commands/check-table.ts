import type { Command } from './command.ts';

export const CHECK: Command = {
  name: 'check',
  summary: 'Explore every reachable state, and prove each property or show the shortest way to break it',
  operands: { usage: '[FILE|FOLDER]...', min: 0, max: Number.POSITIVE_INFINITY },
  options: [
    { name: 'watch', help: 'Stay, and check again what each edit changes' },
    { name: 'set', value: 'NAME=VALUE', repeatable: true, help: 'Give a `const` another value' },
    {
      name: 'html',
      value: 'FILE',
      help: 'Also write one page that shows the result, with witnesses to step through',
    },
    { name: 'sarif', help: 'Print the findings as SARIF, for code review' },
    { name: 'sample', value: 'N', help: 'Take N random runs, where there are too many states; never CLEAN' },
    { name: 'seed', value: 'S', help: 'Which random runs, as a whole number (default: 1)' },
    { name: 'max-states', value: 'N', help: 'Stop a machine after N states' },
    { name: 'max-memory', value: 'SIZE', help: 'Stop when the search needs more, as in 512M or 4G (default: half)' },
    { name: 'timeout', value: 'TIME', help: 'Stop after this long in all, as in 500ms, 30s or 5m' },
    { name: 'threads', value: 'N', help: 'Threads for a large search (default: one a core); results are the same' },
  ],
  examples: [
    ['poly check', 'every .poly file in and below this folder'],
    ['poly check refund.poly --json', 'one file, for a program to read'],
    ['poly check --html report.html', 'also write a page to step through'],
    ['poly check big.poly --set N=20 --sample 1000', 'random runs of a larger system'],
    ['poly check models --timeout 30s', 'give up after 30 seconds, and show what was found'],
  ],
  personOnly: false,
  load: async () => (await import('./check.ts')).run,
  server: { name: 'watch', when: 'watch' },
};
