import type { Command } from './command.ts';

export const CONTRACT: Command = {
  name: 'contract',
  summary: 'Run a folder of JSON scenarios on the reactive graph behind watch mode',
  operands: { usage: 'DIR', min: 1, max: 1 },
  options: [],
  examples: [
    ['poly contract scenarios', 'say which expectations are not met'],
    ['poly contract scenarios --json', 'every message, to compare with another language'],
  ],
  personOnly: false,
  load: async () => (await import('./contract.ts')).run,
};
