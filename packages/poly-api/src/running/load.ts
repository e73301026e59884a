import { didYouMean, type JsonObject, printable, UsageError } from '@poly-lang/core';
import { type Caller, type HostHandler, messageOf, type Notice, RuntimeError } from '@poly-lang/run';
import { type Connection, connect } from './connect.ts';
import type { LoadOptions, Runtime } from './runtime.ts';

const HOST: Caller = { kind: 'host', name: 'host' };

const warn = (message: string, code?: string): void =>
  process.emitWarning(printable(message), { type: 'PolyWarning', code });

/** A misspelt `actionId` or `store` that was passed over would pay twice, or in the wrong place. */
function optionsOf<Options extends object>(
  call: string,
  given: Options | undefined,
  known: readonly (keyof Options & string)[],
): Partial<Options> {
  const fail = (message: string): Error =>
    call === 'load' ? new UsageError(message) : new RuntimeError('bad-request', message);
  if (given === undefined) return {};
  if (typeof given !== 'object' || given === null)
    throw fail(`The options of \`${call}\` are an object, with any of: ${known.join(', ')}.`);
  const stray = Object.keys(given).find((name) => !(known as readonly string[]).includes(name));
  if (stray === undefined) return given;
  throw fail(
    `\`${call}\` has no option \`${stray}\`; ${didYouMean(stray, known) ?? `use any of: ${known.join(', ')}.`}`,
  );
}

/** The commit has happened, so a listener's fault must not look like its failure. */
function guarded<Told>(name: string, listener: (told: Told) => unknown): (told: Told) => void {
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

export async function loadRuntime(dir: string, given?: LoadOptions): Promise<Runtime> {
  if (typeof dir !== 'string' || dir === '') throw new UsageError("`load` takes the path of a project's folder.");
  const options = optionsOf('load', given, ['store', 'anchor', 'environment', 'dev', 'worker', 'onEvent', 'onNotice']);
  for (const name of ['dev', 'worker'] as const)
    if (typeof (options[name] ?? false) !== 'boolean') throw new UsageError(`\`${name}\` must be true or false.`);
  const { onEvent, onNotice = ({ message, code }: Notice) => warn(message, code) } = options;
  const connection = await connect(dir, {
    ...options,
    onEvent: onEvent && guarded('onEvent', onEvent),
    onNotice: guarded('onNotice', onNotice),
  });
  const { kernel } = connection;
  return {
    build: connection.project.build.digest,
    create: async (machine, more) => kernel.create(HOST, { machine, ...optionsOf('create', more, ['key', 'state']) }),
    deploy: async (configuration, more) =>
      kernel.deploy(HOST, { configuration, ...optionsOf('deploy', more, ['key']) }),
    async dispatch(id, action, ...[data, more]) {
      const { actionId, claims } = optionsOf('dispatch', more, ['actionId', 'claims']);
      return kernel.dispatch({ ...HOST, claims: claims as JsonObject | undefined }, { id, action, data, actionId });
    },
    get: kernel.get,
    list: async (more) => kernel.list(optionsOf('list', more, ['machine', 'after', 'limit'])),
    ledger: async (id, more) => kernel.events(id, optionsOf('ledger', more, ['after', 'limit'])),
    put: async (bytes, more) => kernel.put(HOST, bytes, optionsOf('put', more, ['source', 'audience', 'owner'])),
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
      return connection.close(graceMs);
    },
  };
}
