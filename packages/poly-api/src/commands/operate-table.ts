import type { Command, OptionSpec } from './command.ts';
import { KEY } from './key-option.ts';
import { DEV, DIR_OPTION, STORE } from './store-options.ts';

const SIGNING: readonly OptionSpec[] = [
  { name: 'reason', value: 'TEXT', help: 'Why: it is signed and kept' },
  { name: 'out', value: 'FILE|-', help: 'Write the signed record there, and do not file it' },
  KEY,
  DIR_OPTION,
  STORE,
  DEV,
];
const HOLDING = [{ name: 'kind', value: 'KIND', help: 'Only this kind of effect' }, ...SIGNING];
const INTENT = { usage: 'INTENT', min: 1, max: 1 };
const NONE = { usage: '', min: 0, max: 0 };

export const OPERATE_COMMANDS: readonly Command[] = [
  {
    name: 'resolve',
    summary: 'Say whether an effect that is in doubt happened',
    operands: INTENT,
    options: [
      { name: 'happened', help: 'Keep its claim and budgets' },
      { name: 'did-not-happen', help: 'Release them' },
      ...SIGNING,
    ],
    examples: [['poly resolve 7f351d --happened --reason "it is re_81"', 'from `poly ls --attention`']],
    personOnly: true,
    load: async () => (await import('./operate.ts')).runResolve,
  },
  {
    name: 'retry',
    summary: 'Attempt an effect that is in doubt again, with the same key',
    operands: INTENT,
    options: SIGNING,
    examples: [['poly retry 7f351d --reason "the API is back"', 'refused if it could run twice']],
    personOnly: true,
    load: async () => (await import('./operate.ts')).runRetry,
  },
  {
    name: 'abandon',
    summary: 'Give up an instance: end its effects and timers, and leave its state',
    operands: { usage: 'ID|MACHINE/KEY', min: 1, max: 1 },
    options: SIGNING,
    examples: [['poly abandon Desk/main --reason "settled by hand"', 'for good']],
    personOnly: true,
    load: async () => (await import('./operate.ts')).runAbandon,
  },
  {
    name: 'pause',
    summary: 'Hold attempts on all workers, without failing them',
    operands: NONE,
    options: HOLDING,
    examples: [['poly pause --kind payments.refund', 'other kinds go on']],
    personOnly: true,
    load: async () => (await import('./operate.ts')).runPause,
  },
  {
    name: 'resume',
    summary: 'Lift a pause, or the hold that a 401 placed',
    operands: NONE,
    options: HOLDING,
    examples: [['poly resume', 'every kind']],
    personOnly: true,
    load: async () => (await import('./operate.ts')).runResume,
  },
];
