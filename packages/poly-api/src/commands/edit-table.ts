import type { Command } from './command.ts';

export const EDIT_COMMANDS: readonly Command[] = [
  {
    name: 'try',
    summary: 'Step a machine by hand, or replay a witness as a regression test',
    operands: { usage: '[FILE]', min: 0, max: 1 },
    options: [
      { name: 'machine', value: 'NAME', help: 'The machine or configuration to step, where there are several' },
      { name: 'replay', value: 'WITNESS', help: 'Replay this JSON file; exit 1 while its run still breaks a property' },
      { name: 'set', value: 'NAME=VALUE', repeatable: true, help: 'Give a constant another value' },
    ],
    examples: [
      ['poly try desk.poly', 'a prompt that shows what is enabled and why not; type `help` there'],
      ['poly check desk.poly --json > bug.json', 'keep the witnesses of a bug'],
      ['poly try desk.poly --replay bug.json', 'fails until the bug is fixed, and again if it comes back'],
    ],
    personOnly: false,
    load: async () => (await import('./try.ts')).run,
  },
  {
    name: 'fmt',
    summary: 'Lay out programs in the one standard way',
    operands: { usage: '[FILE|FOLDER]...', min: 0, max: Number.POSITIVE_INFINITY },
    options: [{ name: 'check', help: 'Write nothing; name the files that would change, and exit 1 if there are any' }],
    examples: [
      ['poly fmt', 'every .poly file in and below this folder'],
      ['poly fmt --check src', 'for CI'],
      ['poly fmt - < desk.poly', 'from standard input to standard output, for an editor'],
    ],
    personOnly: false,
    load: async () => (await import('./fmt.ts')).run,
  },
];
