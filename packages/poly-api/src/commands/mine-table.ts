import type { Command } from './command.ts';

export const MINE_COMMANDS: readonly Command[] = [
  {
    name: 'mine',
    summary: 'Learn rules and a checked program from a log of events, or compare a log with a program',
    operands: { usage: 'LOG', min: 1, max: 1 },
    options: [
      { name: 'out', value: 'FOLDER', help: 'Write the program, the rules and the exceptions here' },
      { name: 'against', value: 'PROGRAM', help: 'Show where the log departs from this program' },
      { name: 'machine', value: 'NAME', help: 'Which of its machines (default: the one most like the log)' },
      { name: 'set', value: 'NAME=VALUE', repeatable: true, help: 'Give a `const` of that program another value' },
      { name: 'confidence', value: 'P', help: 'The lower bound that a rule must reach (default: 0.9)' },
      { name: 'exact', help: 'Keep only the rules that no case breaks' },
      { name: 'case', value: 'COLUMN', help: "The column with the case's id, if its name is unusual" },
      { name: 'activity', value: 'COLUMN', help: 'The column with what was done' },
      { name: 'time', value: 'COLUMN', help: 'The column with when it was done' },
      { name: 'person', value: 'COLUMN', help: 'The column with who did it' },
      { name: 'file-order', help: 'Take events in the order of the file, and read no times' },
      { name: 'dates', value: 'ORDER', help: 'dmy, mdy or ymd, for dates such as 01/02/2024' },
      { name: 'decimal', value: 'MARK', help: 'point or comma, for numbers such as 1,234' },
      { name: 'skip-broken', help: 'List broken rows and go on without them' },
    ],
    examples: [
      ['poly mine events.csv --out mined', 'from CSV, JSON Lines or XES, gzipped or not; `-` is standard input'],
      ['poly mine events.jsonl --against refund.poly', 'the cases that this program would not have allowed'],
      ['poly mine tickets.csv --case Ref --dates dmy', 'name a column, and say that the day comes first'],
    ],
    personOnly: false,
    load: async () => (await import('./mine.ts')).run,
  },
];
