import type { Command, OptionSpec } from './command.ts';
import { KEY } from './key-option.ts';
import { ANCHOR, DEV, DIR, DIR_OPTION, STORE } from './store-options.ts';

const CALLER: OptionSpec = { ...KEY, help: "Whose call it is (default: $POLY_KEY, or the person's key here)" };
const ON_STORE = [DEV, CALLER, STORE];
const IN_DIR = [DIR_OPTION, ...ON_STORE];
const IDLE: OptionSpec = { name: 'idle', value: 'TIME', help: 'When an instance counts as idle (default: 24h)' };

export const SERVE_COMMANDS: readonly Command[] = [
  {
    name: 'run',
    summary: 'Serve an admitted program over HTTP, and carry out its effects, timers and messages',
    operands: DIR,
    options: [
      { ...DEV, help: "Admit it first with the project's development key, and trust that key" },
      STORE,
      ANCHOR,
      { name: 'environment', value: 'NAME', help: 'Send effects where this environment of poly.json says' },
      { name: 'host', value: 'ADDRESS', help: 'Where to listen (default: 127.0.0.1)' },
      { name: 'port', value: 'N', help: '0 takes any (default: 7659)' },
      IDLE,
      { name: 'console-url', value: 'URL', help: 'Where browsers reach this server, if through a proxy' },
      { name: 'no-console', help: 'Serve no console' },
      { name: 'mcp', help: "Serve an agent's actions as MCP tools on standard input and output, and no HTTP" },
      { ...KEY, help: "With --mcp: the agent's key (default: $POLY_KEY)" },
    ],
    examples: [
      ['poly run --dev', 'check, admit and serve this folder, to try it out'],
      ['poly run --mcp --key helper', "what an agent's host starts"],
    ],
    personOnly: false,
    server: { name: 'run-mcp', when: 'mcp' },
    load: async () => (await import('./run.ts')).run,
  },
  {
    name: 'send',
    summary: 'Offer an action to an instance, and exit with 1 if the machine does not accept it',
    operands: { usage: 'ID|MACHINE/KEY ACTION [NAME=VALUE...|JSON]', min: 2, max: Number.POSITIVE_INFINITY },
    options: [{ name: 'action-id', value: 'TEXT', help: 'Makes it safe to send again' }, ...IN_DIR],
    examples: [['poly send Desk/main Ask order=A-1 cents=4000 --dev', 'creates the instance if need be']],
    personOnly: false,
    load: async () => (await import('./send.ts')).run,
  },
  {
    name: 'show',
    summary: "Show an instance's state, open effects and timers",
    operands: { usage: 'ID|MACHINE/KEY', min: 1, max: 1 },
    options: IN_DIR,
    examples: [['poly show Desk/main --dev', 'the Desk whose key is main']],
    personOnly: false,
    load: async () => (await import('./show.ts')).run,
  },
  {
    name: 'ls',
    summary: 'List the instances in the store',
    operands: DIR,
    options: [
      { name: 'machine', value: 'NAME', help: 'Only those of this machine' },
      { name: 'attention', help: 'Only what waits for an operator, with the command for each. Needs no key' },
      IDLE,
      { name: 'limit', value: 'N', help: 'At most N, up to 1,000 (default: 100)' },
      { name: 'after', value: 'ID', help: 'Go on after this instance' },
      ...ON_STORE,
    ],
    examples: [
      ['poly ls --machine Desk --dev', 'every Desk'],
      ['poly ls --attention', 'what is in doubt, rejected, idle or held'],
    ],
    personOnly: false,
    load: async () => (await import('./ls.ts')).run,
  },
  {
    name: 'create',
    summary: 'Create an instance, or all those of a configuration; with a key, only once',
    operands: {
      usage: 'MACHINE[/KEY]|CONFIGURATION[/KEY] [NAME=VALUE...|JSON]',
      min: 1,
      max: Number.POSITIVE_INFINITY,
    },
    options: IN_DIR,
    examples: [['poly create Desk/main --dev', 'the Desk whose key is main']],
    personOnly: false,
    load: async () => (await import('./create.ts')).run,
  },
  {
    name: 'put',
    summary: 'Store a file as a body, and print the id to pass as a Content',
    operands: { usage: 'FILE|-', min: 1, max: 1 },
    options: [
      { name: 'source', value: 'NAME', help: 'Where it came from: a source for which poly.json lists your key' },
      { name: 'audience', value: 'NAME', help: 'Its class of audience' },
      { name: 'owner', value: 'NAME', help: 'Whose it is' },
      ...IN_DIR,
    ],
    examples: [['poly put letter.txt --dev', 'from a file; - is standard input']],
    personOnly: false,
    load: async () => (await import('./put.ts')).run,
  },
  {
    name: 'token',
    summary: 'Print a short-lived token with which to call `poly run`',
    operands: DIR,
    options: [{ name: 'ttl', value: 'TIME', help: 'How long it lasts, up to 1h (default: 15m)' }, DEV, CALLER],
    examples: [['poly token --key ada --ttl 5m', 'for the header Authorization: Bearer TOKEN']],
    personOnly: false,
    load: async () => (await import('./token.ts')).run,
  },
];
