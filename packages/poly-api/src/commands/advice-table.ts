import type { Command } from './command.ts';
import { KEY } from './key-option.ts';
import { DEV, DIR_OPTION, STORE } from './store-options.ts';

const SIGNING = [{ name: 'reason', value: 'TEXT', help: 'Your note, signed with it' }, KEY, DIR_OPTION, STORE, DEV];

export const ADVICE_COMMANDS: readonly Command[] = [
  {
    name: 'adjudicate',
    summary: 'Judge a mined rule real or not; a real one advises whoever approves',
    operands: { usage: '[RULE]', min: 0, max: 1 },
    options: [
      { name: 'real', help: 'It is a rule of the business' },
      { name: 'not-real', help: 'It held by habit or by luck' },
      { name: 'rules', value: 'FILE|FOLDER', help: "What `poly mine` wrote (default: the project's rules.json)" },
      { name: 'machine', value: 'NAME', help: 'The machine that it is about' },
      { name: 'action', value: 'ACTIVITY=ACTION', repeatable: true, help: 'Where an action has another name' },
      { name: 'value', value: 'PLACE', help: 'The parameter or claim that a bound is on' },
      { name: 'person', value: '[ACTION=]PLACE', repeatable: true, help: 'A claim, a parameter or `caller`' },
      { name: 'as', value: 'property|policy', help: 'Write a real rule out for review, and sign nothing' },
      { name: 'out', value: 'FILE|-', help: 'Write that there; or the signed record, which is then not filed' },
      ...SIGNING,
    ],
    examples: [
      ['poly adjudicate --rules mined', 'lists the rules, and how they stand'],
      ['poly adjudicate before-3f9a --real --action "Manager OK=Approve"', 'by its id, or the start of that'],
      ['poly adjudicate before-3f9a --as property', 'shows what to add to the program'],
    ],
    personOnly: true,
    load: async () => (await import('./adjudicate.ts')).runAdjudicate,
  },
  {
    name: 'verdict',
    summary: "Sign that a decision's answer was right or wrong",
    operands: { usage: '[INTENT]', min: 0, max: 1 },
    options: [
      { name: 'right', help: 'The answer was right' },
      { name: 'wrong', help: 'The answer was wrong' },
      { name: 'list', help: 'Show the verdicts, and sign nothing' },
      { name: 'out', value: 'FILE|-', help: 'Write the signed record there, and do not file it' },
      ...SIGNING,
    ],
    examples: [
      [
        'poly verdict 7c01 --wrong --reason "it was a complaint"',
        'shows the answer, and then asks for your passphrase',
      ],
      ['poly verdict --list', 'with the share that was right, for each decision'],
    ],
    personOnly: true,
    load: async () => (await import('./verdict.ts')).runVerdict,
  },
];
