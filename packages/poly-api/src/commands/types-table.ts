import type { Command } from './command.ts';

export const TYPES_COMMANDS: readonly Command[] = [
  {
    name: 'types',
    summary: "Write TypeScript types for a program's state, actions, effects and handlers",
    operands: { usage: '[DIR]', min: 0, max: 1 },
    options: [{ name: 'out', value: 'FILE', help: 'Write this .ts or .d.ts file (default: print the types)' }],
    examples: [
      ['poly types refunds --out refunds/program.d.ts', 'for `load<Program>` and for handlers'],
      ['poly types', 'print those of the program in this folder'],
    ],
    personOnly: false,
    load: async () => (await import('./types.ts')).run,
  },
];
