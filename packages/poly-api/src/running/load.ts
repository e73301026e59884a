import { fileURLToPath } from 'node:url';
import { didYouMean, type JsonObject, messageOf, printable, UsageError } from '@poly-lang/core';
import { type Caller, createWatcher, type HostHandler, type Notice, RuntimeError, type Watcher } from '@poly-lang/run';
import { atAddress } from '@poly-lang/run/address';
import type { KeyAddress, KeyedStep } from '@poly-lang/run/public';
import { gateOn } from '../people/library.ts';
import { millisecondsOf, optionsOf, signalOf } from './arguments.ts';
import { type Connection, connect } from './connect.ts';
import type { CallerRuntime, DispatchOptions, LoadOptions, Runtime } from './runtime.ts';

const HOST: Caller = { kind: 'host', name: 'host' };
const WAIT_MS = 30_000;

const warn = (message: string, code?: string): void =>
  process.emitWarning(printable(message), { type: 'PolyWarning', code });

/** The commit has happened, so a listener's fault must not look like its failure. */
export function guarded<Told>(name: string, listener: (told: Told) => unknown): (told: Told) => void {
  if (typeof listener !== 'function') throw new UsageError(`\`${name}\` must be a function.`);
  return (told) =>
    void (async () => listener(told))().catch((error: unknown) => warn(`\`${name}\` threw: ${messageOf(error)}`));
}

function handle({ kernel, project, hostHandlers }: Connection, kind: string, handler: HostHandler): void {
  if (typeof handler !== 'function') throw new UsageError('`handle` takes a kind and a function.');
  if (!kernel.worker)
    throw new UsageError('This runtime was loaded with `worker: false`, so it would never call a handler.');
  const plans = project.build.manifest.machines.flatMap(({ effects }) => effects);
  const hosted = [...new Set(plans.filter(({ performer }) => performer.kind === 'host').map((plan) => plan.kind))];
  const advice = didYouMean(String(kind), hosted) ?? 'give it `{ "host": true }` there, and admit the program again.';
  const message = `poly.json does not hand \`${kind}\` to the host program; ${advice}`;
  // Instances on an older build may still need it.
  if (!hosted.includes(kind)) warn(message);
  hostHandlers.set(kind, handler);
  kernel.worker.wake(0);
}

export const pathOf = (folder: string | URL): string =>
  typeof folder === 'object' && folder?.protocol === 'file:' ? fileURLToPath(folder.href) : (folder as string);

export async function loadRuntime(folder: string | URL, given?: LoadOptions): Promise<Runtime> {
  const dir = pathOf(folder);
  if (typeof dir !== 'string' || dir === '')
    throw new UsageError("`load` takes the path of a project's folder, or its file: URL.");
  const options = optionsOf('load', given, [
    'store',
    'schema',
    'anchor',
    'environment',
    'dev',
    'worker',
    'onEvent',
    'onNotice',
  ]);
  for (const name of ['dev', 'worker'] as const)
    if (typeof (options[name] ?? false) !== 'boolean') throw new UsageError(`\`${name}\` must be true or false.`);
  if (options.store === undefined && process.env.POLY_STORE)
    warn('Only the commands read POLY_STORE. For `load` to use it, pass `store: process.env.POLY_STORE`.');
  const { onEvent, onNotice = ({ message, code }: Notice) => warn(message, code) } = options;
  const tell = onEvent && guarded('onEvent', onEvent);
  const watcher = createWatcher(() => connection.kernel.context.database);
  const connection: Connection = await connect(dir, {
    ...options,
    onEvent(event) {
      watcher.wake(event.instance);
      tell?.(event);
    },
    onNotice: guarded('onNotice', onNotice),
  });
  return runtimeOn(connection, watcher);
}

/** The calls that have a caller. */
function callsBy({ kernel }: Connection, who: () => Caller): CallerRuntime {
  return {
    create: async (machine, more) => kernel.create(who(), { machine, ...optionsOf('create', more, ['key', 'state']) }),
    deploy: async (configuration, more) =>
      kernel.deploy(who(), { configuration, ...optionsOf('deploy', more, ['key']) }),
    async dispatch(id: string | KeyAddress, action: string, data?: unknown, more?: DispatchOptions) {
      const { actionId, claims } = optionsOf('dispatch', more, ['actionId', 'claims']);
      const caller = claims === undefined ? who() : { ...who(), claims: claims as JsonObject };
      return kernel.dispatch(caller, { id, action, data, actionId }) as Promise<KeyedStep>;
    },
    put: async (bytes, more) => kernel.put(who(), bytes, optionsOf('put', more, ['source', 'audience', 'owner'])),
  };
}

/** The host program vouches that it acts for this agent, so no private key is shown. The keyrings are read at each call. */
function agentNamed({ project }: Connection, name: string): Caller {
  const { keys } = project.keyrings();
  const entry = keys.findLast((key) => key.name === name);
  if (entry?.kind === 'agent' && !entry.revoked) return { kind: 'agent', name, claims: { id: name, ...entry.claims } };
  const agents = keys.flatMap((key) => (key.kind === 'agent' && !key.revoked ? key.name : []));
  const advice = didYouMean(name, agents) ?? 'add one with `poly keys add NAME --agent`.';
  const why = !entry
    ? `no key has that name; ${advice}`
    : entry.revoked
      ? 'its key is revoked.'
      : "that is a person's key.";
  throw new RuntimeError('forbidden', `Cannot act as the agent ${JSON.stringify(name.slice(0, 100))}: ${why}`);
}

export function runtimeOn(connection: Connection, watcher: Watcher): Runtime {
  const { kernel } = connection;
  return {
    build: connection.project.build.digest,
    ...callsBy(connection, () => HOST),
    ...gateOn(connection),
    asAgent(name) {
      if (typeof name !== 'string')
        throw new RuntimeError('bad-request', "`asAgent` takes the name of an agent's key.");
      return callsBy(connection, () => agentNamed(connection, name));
    },
    async waitFor(address, predicate, more) {
      const { timeout = WAIT_MS, signal } = optionsOf('waitFor', more, ['timeout', 'signal']);
      if (typeof predicate !== 'function')
        throw new RuntimeError('bad-request', '`waitFor` takes an id, and a function that is given each state.');
      const timeoutMs = millisecondsOf('`timeout`', timeout);
      return atAddress(kernel.context, address, async (id) =>
        watcher.waitFor(id, predicate, timeoutMs, signalOf(signal)),
      );
    },
    events(more) {
      const { after, follow = true, signal } = optionsOf('events', more, ['after', 'follow', 'signal']);
      if (typeof follow !== 'boolean') throw new RuntimeError('bad-request', '`follow` must be true or false.');
      return watcher.events(after, follow, signalOf(signal));
    },
    get: (address) => atAddress(kernel.context, address, kernel.get),
    list: async (more) => kernel.list(optionsOf('list', more, ['machine', 'after', 'limit'])),
    ledger: (address, more) =>
      atAddress(kernel.context, address, async (id) =>
        kernel.events(id, optionsOf('ledger', more, ['after', 'limit'])),
      ),
    read: kernel.read,
    handle: (kind, handler) => handle(connection, kind, handler as HostHandler),
    async upgrade(more) {
      const options = optionsOf('upgrade', more, ['dryRun', 'maxStates', 'timeoutMs', 'signal']);
      // It needs the checker, which running does not.
      return (await import('../upgrade/upgrade.ts')).upgradeInstances(kernel, options);
    },
    status: kernel.status,
    async close(more) {
      const { graceMs } = optionsOf('close', more, ['graceMs']);
      if (graceMs !== undefined && !(typeof graceMs === 'number' && graceMs >= 0))
        throw new RuntimeError('bad-request', '`graceMs` must be a number, 0 or more.');
      watcher.close();
      return connection.close(graceMs);
    },
  };
}
