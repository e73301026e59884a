import type { Command, OptionSpec, Task } from './command.ts';
import { KEY } from './key-option.ts';
import { DEV, DIR, STORE } from './store-options.ts';

const NAME = { usage: 'NAME', min: 1, max: 1 };
const FILE = { usage: 'FILE', min: 1, max: 1 };
const AGENT: OptionSpec = { name: 'agent', help: "It is an agent's key, and not a person's" };
const CLAIM: OptionSpec = {
  name: 'claim',
  value: 'NAME=VALUE',
  repeatable: true,
  help: 'What the runtime vouches for',
};
const LIMITS: readonly OptionSpec[] = [
  { name: 'max-states', value: 'N', help: 'Give up after N states of a machine' },
  { name: 'max-memory', value: 'SIZE', help: 'Give up when the search needs more (default: half)' },
  { name: 'timeout', value: 'TIME', help: 'Give up after this long' },
  { name: 'threads', value: 'N', help: 'Threads for a large search' },
];

export const ADMISSION_COMMANDS: readonly Command[] = [
  {
    name: 'init',
    summary: "Write poly.json, and make the owner's key if there is none",
    operands: DIR,
    options: [
      { name: 'name', value: 'NAME', help: "The owner's name (default: your login name)" },
      { name: 'recovery', value: 'FILE', help: 'Also make a recovery key there, to keep offline' },
      KEY,
      DEV,
    ],
    examples: [['poly init desk --name alice', 'asks for a passphrase the first time']],
    personOnly: true,
    load: async () => (await import('./init.ts')).run,
  },
  {
    name: 'build',
    summary: 'Check afresh, and write the reproducible build/',
    operands: DIR,
    options: [DEV, ...LIMITS],
    examples: [['poly build desk', 'needs no key']],
    personOnly: false,
    load: async () => (await import('./admission.ts')).runBuild,
  },
  {
    name: 'admit',
    summary: 'Build, and sign the certificate that lets the program run',
    operands: DIR,
    options: [DEV, KEY, ...LIMITS],
    examples: [['poly admit desk --dev', 'all the set-up too, with a development key']],
    personOnly: true,
    load: async () => (await import('./admission.ts')).runAdmit,
  },
  {
    name: 'accept',
    summary: 'Sign your acceptance of a finding, or of a rule that is dropped or changed',
    operands: { usage: '[DIR] [OBJECTION]...', min: 0, max: Number.POSITIVE_INFINITY },
    options: [{ name: 'reason', value: 'TEXT', help: 'Why; it goes in the certificate' }, DEV, KEY, ...LIMITS],
    examples: [
      ['poly accept desk', 'list what needs an acceptance'],
      ['poly accept desk gone:refunds.Desk.four-eyes --reason "moved to the bank"', 'for this very build'],
    ],
    personOnly: true,
    load: async () => (await import('./admission.ts')).runAccept,
  },
  {
    name: 'verify',
    summary: 'Check that a project is what a person admitted, with public keys only',
    operands: DIR,
    options: [{ name: 'rebuild', help: 'Also check and build afresh, and compare' }, DEV, ...LIMITS],
    examples: [['poly verify desk --rebuild', 'for CI']],
    personOnly: false,
    load: async () => (await import('./verify.ts')).run,
  },
  {
    name: 'keys list',
    summary: 'Show the people and agents, and the pin of the keyrings',
    operands: { usage: '', min: 0, max: 0 },
    options: [],
    examples: [['poly keys list', 'revoked keys too']],
    personOnly: false,
    load: async () => (await import('./keys.ts')).runList,
  },
  {
    name: 'keys add',
    summary: 'Add a person or an agent to the keyrings',
    operands: NAME,
    options: [AGENT, { name: 'public', value: 'KEY', help: 'Their public key (default: make a key here)' }, CLAIM, KEY],
    examples: [['poly keys add bob --public ed25519:… --claim role=Manager', 'a key that bob made with `keys new`']],
    personOnly: true,
    load: async () => (await import('./keys.ts')).runAdd,
  },
  {
    name: 'keys new',
    summary: 'Make a key on this computer, for a person to add',
    operands: NAME,
    options: [AGENT],
    examples: [['poly keys new bob', 'prints the public key']],
    personOnly: false,
    load: async () => (await import('./keys.ts')).runNew,
  },
  {
    name: 'keys claims',
    summary: "Replace a key's claims",
    operands: NAME,
    options: [CLAIM, KEY],
    examples: [['poly keys claims alice --claim role=Manager', 'with no --claim, she has none']],
    personOnly: true,
    load: async () => (await import('./keys.ts')).runClaims,
  },
  {
    name: 'keys revoke',
    summary: 'Revoke a key, and list what it signed or caused',
    operands: NAME,
    options: [
      { name: 'since', value: 'TIME', help: 'What stores took before stays good: now, or as in 2031-01-31T17:00Z' },
      KEY,
      { name: 'dir', value: 'DIR', help: 'The project whose store is listed (default: this folder)' },
      STORE,
    ],
    examples: [
      ['poly keys revoke bob', 'by name or id, and all that it ever signed'],
      ['poly keys revoke bob --since now', 'bob leaves, and his history stays good'],
    ],
    personOnly: true,
    load: async () => (await import('./keys-revoke.ts')).run,
  },
  {
    name: 'keys export',
    summary: 'Copy the keyrings, which hold public keys only, to a file',
    operands: FILE,
    options: [],
    examples: [['poly keys export keyrings.json', 'for CI, a server or a colleague']],
    personOnly: false,
    load: async () => (await import('./keys.ts')).runExport,
  },
  {
    name: 'keys import',
    summary: "Take the owner's keyrings, or later changes to them",
    operands: FILE,
    options: [{ name: 'pin', value: 'DIGEST', help: 'The pin that the owner sees; needed the first time' }],
    examples: [['poly keys import keyrings.json', 'catch up']],
    personOnly: true,
    load: async () => (await import('./keys.ts')).runImport,
  },
];

const NAMES = ADMISSION_COMMANDS.map(({ name }) => name);

export const ADMISSION_TASKS: readonly Task[] = [
  { title: 'Admit it', commands: NAMES.filter((name) => !name.startsWith('keys')) },
  { title: 'Say who may sign and call', commands: NAMES.filter((name) => name.startsWith('keys')) },
];
