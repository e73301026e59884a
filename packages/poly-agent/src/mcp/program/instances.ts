// What an agent needs besides the actions: to make and find instances, and to store a body.
import { fullName } from '@poly-lang/api/agent-session';
import { type Json, type JsonObject, printable, UsageError } from '@poly-lang/core';
import { idForKey, type Kernel } from '@poly-lang/run';
import { Refused, refuseUnlessPuts, refuseUnlessReads } from '@poly-lang/serve';
import { type AgentTool, text } from './agent-tool.ts';
import { watchEffects } from './effects.ts';
import { situationOf } from './situation.ts';

const EFFECTS_SHOWN_MAX = 20;

const oneOf = (names: readonly string[]): JsonObject => ({ type: 'string', enum: names });

function named(given: Json, known: readonly string[], what: string): string {
  try {
    return fullName(String(given), known, what);
  } catch (error) {
    throw error instanceof UsageError ? new Refused('bad-request', error.message) : error;
  }
}

const createTool = (kernel: Kernel, machines: readonly string[]): AgentTool => ({
  name: 'create',
  description: 'Create an instance of a machine. With a key, find the one that has it, or else create it.',
  parameters: { machine: oneOf(machines), key: text("What to find it by, such as a customer's id") },
  required: ['machine'],
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  async call({ args, caller }) {
    const machine = named(args.machine, machines, 'machine');
    const { id, created } = await kernel.create(caller, { machine, key: args.key as string | undefined });
    const now = await situationOf(kernel, caller, id, []);
    return {
      text: `${created ? 'Created' : 'Found'} it.\n${now.text}`,
      json: { created, ...now.json },
      isError: false,
    };
  },
});

const deployTool = (kernel: Kernel, configurations: readonly string[]): AgentTool => ({
  name: 'deploy',
  description: 'Create all the instances of a configuration, wired as it was checked. With a key, only once.',
  parameters: { configuration: oneOf(configurations), key: text('What to find them by') },
  required: ['configuration'],
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  async call({ args, caller }) {
    const configuration = named(args.configuration, configurations, 'configuration');
    const json = await kernel.deploy(caller, { configuration, key: args.key as string | undefined });
    const lines = Object.entries(json.instances).map(([name, id]) => printable(`  ${name}: ${id}`));
    return {
      text: [`${json.created ? 'Created' : 'Found'} these instances:`, ...lines].join('\n'),
      json,
      isError: false,
    };
  },
});

function idFrom({ context }: Kernel, machines: readonly string[], { id, machine, key }: JsonObject): string {
  if (typeof id === 'string' && key === undefined) return id;
  const given = machine ?? (machines.length === 1 ? machines[0] : undefined);
  if (id === undefined && given !== undefined && typeof key === 'string')
    return idForKey(context, named(given, machines, 'machine'), key);
  throw new Refused('bad-request', 'Name the instance by `id`, or by `machine` and `key`.');
}

const showTool = (kernel: Kernel, machines: readonly string[]): AgentTool => ({
  name: 'show',
  description:
    "Show an instance's state, what became of the effects that you caused, and which actions are enabled now.",
  parameters: { machine: oneOf(machines), key: text('Its key'), id: text('Its id, in place of `machine` and `key`') },
  required: [],
  annotations: { readOnlyHint: true, openWorldHint: false },
  async call({ args, caller, signal }) {
    const id = idFrom(kernel, machines, args);
    const instance = await kernel.context.look((work) => work.get('instances', id));
    if (!instance) throw new Refused('not-found', 'There is no such instance. `create` makes one.');
    refuseUnlessReads(kernel.context.program.build.manifest, caller, instance.machine);
    const effects = await watchEffects(kernel, { id, caller, waitMs: 0, signal });
    return { ...(await situationOf(kernel, caller, id, effects.slice(-EFFECTS_SHOWN_MAX))), isError: false };
  },
});

function bytesOf({ text: plain, base64 }: JsonObject): Uint8Array | string {
  if (typeof plain === 'string' && base64 === undefined) return plain;
  if (typeof base64 !== 'string' || plain !== undefined)
    throw new Refused('bad-request', 'Give the body as `text` or as `base64`, and not both.');
  const bytes = Buffer.from(base64, 'base64');
  // Node passes over what is not base64, and would store other bytes than were meant.
  if (bytes.toString('base64').replace(/=/g, '') === base64.replace(/[\s=]/g, '')) return bytes;
  throw new Refused('bad-request', '`base64` is not base64. Give plain text as `text`.');
}

const putTool = (kernel: Kernel): AgentTool => ({
  name: 'put',
  description: 'Store a body, such as a letter, and get the id to pass where an action takes a Content.',
  parameters: {
    text: text('The body'),
    base64: text('The body, where it is not text'),
    source: text('Where it came from: a source for which poly.json lists your key'),
    audience: text('Its class of audience'),
    owner: text('Whose it is'),
  },
  required: [],
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  async call({ args, caller }) {
    refuseUnlessPuts(kernel.context.program.build.manifest, caller);
    const { source, audience, owner } = args as Readonly<Record<string, string | undefined>>;
    const id = await kernel.put(caller, bytesOf(args), { source, audience, owner });
    return { text: `Stored. Its Content is ${id}`, json: { id }, isError: false };
  },
});

export function instanceTools(kernel: Kernel): AgentTool[] {
  const { manifest } = kernel.context.program.build;
  const machines = manifest.machines.filter(({ callable }) => callable.agent.length > 0).map(({ name }) => name);
  const configurations = manifest.configurations
    .filter(({ instances }) => instances.some(({ machine }) => machines.includes(machine)))
    .map(({ name }) => name);
  return [
    ...(machines.length > 0 ? [createTool(kernel, machines), showTool(kernel, machines)] : []),
    ...(configurations.length > 0 ? [deployTool(kernel, configurations)] : []),
    putTool(kernel),
  ];
}
