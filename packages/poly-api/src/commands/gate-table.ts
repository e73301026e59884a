import type { Command, OptionSpec, Task } from './command.ts';
import { KEY } from './key-option.ts';
import { DEV, DIR, DIR_OPTION, STORE } from './store-options.ts';

const IN_DIR = [DIR_OPTION, STORE, DEV];
const SIGNING: readonly OptionSpec[] = [
  { name: 'reason', value: 'TEXT', help: 'Your note, signed with it' },
  { name: 'out', value: 'FILE|-', help: 'Write the signed record there, and do not file it' },
  { name: 'seen', value: 'FILE', help: 'With no store: a saved reply of GET /v1/inbox or /v1/authority' },
  KEY,
  ...IN_DIR,
];
const LASTING: readonly OptionSpec[] = [
  { name: 'for', value: 'TIME', help: 'How long it lasts, as in 8h or 30d' },
  { name: 'until', value: 'TIME', help: 'When it ends, as in 2031-01-31 (UTC) or 2031-01-31T17:00+01:00' },
  { name: 'list', help: 'Show those in the store, and sign nothing' },
  ...SIGNING,
];
const ANSWERING: readonly OptionSpec[] = [
  { name: 'payload', value: 'DIGEST', help: 'Sign only if this is its payload' },
  { name: 'escalation', value: 'REASON', help: 'Sign only if this is why it waits' },
  ...SIGNING,
];
const INTENT = { usage: 'INTENT', min: 1, max: 1 };

export const GATE_COMMANDS: readonly Command[] = [
  {
    name: 'grant',
    summary: 'Let effects use some scopes of a credential, for a time',
    operands: { usage: '[CREDENTIAL]', min: 0, max: 1 },
    options: [{ name: 'scopes', value: 'NAMES', repeatable: true, help: 'As in refund,read' }, ...LASTING],
    examples: [['poly grant bank --scopes refund --for 30d', 'what `uses bank { refund }` needs']],
    personOnly: true,
    load: async () => (await import('./grant.ts')).runGrant,
  },
  {
    name: 'mandate',
    summary: "Say what an agent may cause, for a time; with an agent's key, pass on part of its own",
    operands: { usage: '[AGENT]', min: 0, max: 1 },
    options: [
      { name: 'kind', value: 'KIND', repeatable: true, help: 'A kind of effect that it may cause' },
      { name: 'value', value: 'PARAM=VALUE', repeatable: true, help: 'One of the values that a parameter may have' },
      { name: 'ceiling', value: 'PARAM=N', repeatable: true, help: 'The most that a parameter may be, in each effect' },
      { name: 'from', value: 'ID', help: "Which of the agent's mandates to pass on, if it holds several" },
      ...LASTING,
    ],
    examples: [
      ['poly mandate helper --kind bank.refund --ceiling amount=5000 --for 8h', 'from a person'],
      ['poly mandate junior --key helper --ceiling amount=500', 'passed on, and otherwise the same'],
    ],
    personOnly: false,
    load: async () => (await import('./grant.ts')).runMandate,
  },
  {
    name: 'revoke',
    summary: 'End a grant, or a mandate and all that was passed on from it',
    operands: { usage: 'ID', min: 1, max: 1 },
    options: SIGNING,
    examples: [['poly revoke 3f9a', 'by its id, or the start of that']],
    personOnly: false,
    load: async () => (await import('./grant.ts')).runRevoke,
  },
  {
    name: 'inbox',
    summary: 'List the effects that wait for a person, each with the command that approves it',
    operands: DIR,
    options: IN_DIR,
    examples: [['poly inbox', 'oldest first']],
    personOnly: false,
    load: async () => (await import('./inbox.ts')).runInbox,
  },
  {
    name: 'approve',
    summary: 'Lift the one reason for which an effect waits',
    operands: INTENT,
    options: ANSWERING,
    examples: [['poly approve 7c01 --reason "agreed by phone"', 'shows it, and then asks for your passphrase']],
    personOnly: true,
    load: async () => (await import('./approve.ts')).answering('approve'),
  },
  {
    name: 'deny',
    summary: 'Refuse an effect that waits, so that it fails',
    operands: INTENT,
    options: ANSWERING,
    examples: [['poly deny 7c01 --reason "not our order"', 'the machine is told that it failed']],
    personOnly: true,
    load: async () => (await import('./approve.ts')).answering('deny'),
  },
  {
    name: 'why',
    summary: 'Tell what each refusal and rule saw and said of an effect, and what became of it',
    operands: INTENT,
    options: IN_DIR,
    examples: [['poly why 7c01', 'by its id, or the start of that']],
    personOnly: false,
    load: async () => (await import('./inbox.ts')).runWhy,
  },
  {
    name: 'replay',
    summary: 'Show which past decisions a new policy would change, before anyone signs it',
    operands: DIR,
    options: [
      { name: 'policy', value: 'FILE', help: "The policy to try, in place of its module's own" },
      { name: 'limit', value: 'N', help: 'Show at most N changes, and count them all (default: 100)' },
      { name: 'max-states', value: 'N', help: 'Stop checking it after N states' },
      { name: 'timeout', value: 'TIME', help: 'Stop checking it after this long, as in 30s' },
      ...IN_DIR,
    ],
    examples: [['poly replay --policy stricter.policy.poly', 'checks it, and writes nothing']],
    personOnly: false,
    load: async () => (await import('./replay.ts')).run,
  },
];

export const GATE_TASK: Task = { title: 'Decide what it may do', commands: GATE_COMMANDS.map(({ name }) => name) };
