import type { Command } from './command.ts';
import { KEY } from './key-option.ts';
import { ANCHOR, DEV, STORE } from './store-options.ts';

export const RECONCILE: Command = {
  name: 'reconcile',
  summary: 'After a restore, see what the store has forgotten, and let it send again',
  operands: { usage: '[DIR]', min: 0, max: 1 },
  options: [
    { name: 'reason', value: 'TEXT', help: 'Sign, and lift the hold. Without it, nothing is changed' },
    { name: 'sent', value: 'FILE', help: 'What the targets did meanwhile, as JSON Lines of {"kind", "data"}' },
    ...[KEY, DEV, STORE, ANCHOR],
  ],
  examples: [
    ['poly reconcile', 'say whether the store is behind its anchor'],
    ['poly reconcile --sent refunds.jsonl --reason "restored"', 'claim those orders, and send again'],
  ],
  personOnly: true,
  load: async () => (await import('./reconcile.ts')).run,
};
