import type { Command } from './command.ts';

export const DOCS: Command = {
  name: 'docs',
  summary: 'List the pages of the manual, or print one',
  operands: { usage: '[PAGE]', min: 0, max: 1 },
  options: [],
  examples: [
    ['poly docs tutorial', 'from an empty folder to an approved payout'],
    ['poly docs language', 'what a program means'],
  ],
  personOnly: false,
  load: async () => (await import('./docs.ts')).run,
};
