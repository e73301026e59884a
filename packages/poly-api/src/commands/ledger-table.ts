import type { Command, Task } from './command.ts';
import { KEY } from './key-option.ts';
import { ANCHOR, DEV, DIR, STORE } from './store-options.ts';

export const LEDGER_COMMANDS: readonly Command[] = [
  {
    name: 'upgrade',
    summary: 'Move instances to the admitted build where its check covers them, and say why the others stay',
    operands: DIR,
    options: [
      { name: 'dry-run', help: 'Only say who would move' },
      { name: 'max-states', value: 'N', help: 'Stop searching a machine after N states' },
      { name: 'timeout', value: 'TIME', help: 'Stop searching after this long, as in 30s' },
      STORE,
      DEV,
    ],
    examples: [['poly upgrade desk --dry-run', 'who would move, who would stay, and why']],
    personOnly: false,
    load: async () => (await import('./upgrade.ts')).run,
  },
  {
    name: 'ledger show',
    summary: 'Show all that an instance has done, in order',
    operands: { usage: '[DIR] INSTANCE', min: 1, max: 2 },
    options: [
      { name: 'after', value: 'N', help: 'Start after event N' },
      { name: 'limit', value: 'N', help: 'At most N events (default: 1,000)' },
      STORE,
      DEV,
    ],
    examples: [['poly ledger show desk 3f9a', 'by its id, the start of that, or MACHINE/KEY']],
    personOnly: false,
    load: async () => (await import('./ledger-show.ts')).run,
  },
  {
    name: 'ledger verify',
    summary: 'Find any change to the ledger, and replay every instance through the reference semantics',
    operands: DIR,
    options: [STORE, ANCHOR, DEV],
    examples: [['poly ledger verify desk --anchor /var/lib/desk', 'against what the workers kept']],
    personOnly: false,
    load: async () => (await import('./ledger-verify.ts')).run,
  },
  {
    name: 'ledger export',
    summary: 'Write the events and roots, with their hashes, as JSON Lines',
    operands: DIR,
    options: [
      { name: 'out', value: 'FILE', help: 'A new file (default: standard output)' },
      { name: 'machine', value: 'NAME', help: 'Only the instances of this machine' },
      STORE,
      DEV,
    ],
    examples: [['poly ledger export desk | poly mine -', 'learn rules from what ran']],
    personOnly: false,
    load: async () => (await import('./ledger-export.ts')).run,
  },
  {
    name: 'ledger erase',
    summary: 'Erase stored bodies for good; the ledger still verifies',
    operands: { usage: '[DIR] [BODY]...', min: 0, max: Number.POSITIVE_INFINITY },
    options: [
      { name: 'owner', value: 'ID', help: 'Every body of this owner' },
      { name: 'dry-run', help: 'Only list them' },
      KEY,
      STORE,
      DEV,
    ],
    examples: [['poly ledger erase desk --owner cus_42', 'all the bodies of one customer']],
    personOnly: true,
    load: async () => (await import('./ledger-erase.ts')).run,
  },
];

export const LEDGER_TASK: Task = {
  title: 'Upgrade it, and see what it did',
  commands: LEDGER_COMMANDS.map(({ name }) => name),
};
