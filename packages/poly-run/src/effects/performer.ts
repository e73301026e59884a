// Hands each attempt to whatever its build's manifest names.
import { type CredentialPlan, type Manifest, showDuration } from '@poly-lang/core';
import { type Clock, setAlarm } from '../store/time.ts';
import type { Answer, Attempt, Perform } from './attempt.ts';
import { type Outlet, sentSecrets } from './exchange.ts';
import type { HostHandler } from './handler-types.ts';
import { askHost } from './host.ts';
import { askTarget } from './http.ts';
import { createPool } from './sandbox/pool.ts';
import { runHandler } from './sandbox/run.ts';
import { credentialsOf, readCredential } from './secrets.ts';
import type { Setup } from './setup.ts';
import type { Transport } from './transport.ts';

const HEAD_START_MAX_MS = 50;

export interface PerformerParts extends Setup {
  readonly transport: Transport;
  /** By kind. It is read at each attempt, so handlers may be added later. */
  readonly hostHandlers: ReadonlyMap<string, HostHandler>;
  /** A test's own time and secrets. */
  readonly clock?: Clock;
  readonly secretOf?: (credential: CredentialPlan) => string;
}

export interface ClosablePerform extends Pick<Perform, 'digestSecrets'> {
  /** `transport` is for this attempt alone. */
  (attempt: Attempt, transport?: Transport): Promise<Answer>;
  /** Ends the handlers' threads. The transport is its owner's to close. */
  close(): Promise<void>;
}

/**
 * At the timeout the outbox can only call an attempt in doubt. Stopping just before it lets us say more: that no
 * connection was made, or that the status was 200. Whatever is still under way when `work` ends is stopped too.
 */
async function withinTime(
  attempt: Attempt,
  clock: Clock | undefined,
  work: (attempt: Attempt) => Promise<Answer>,
): Promise<Answer> {
  const { timeoutMs } = attempt.effect;
  const control = new AbortController();
  const stop = (): void => control.abort(attempt.signal.reason);
  const cancel = setAlarm(clock, timeoutMs - Math.min(timeoutMs / 20, HEAD_START_MAX_MS), () =>
    control.abort(`no answer in ${showDuration(timeoutMs)}`),
  );
  if (attempt.signal.aborted) stop();
  attempt.signal.addEventListener('abort', stop);
  const { signal } = control;
  try {
    return await work({ ...attempt, signal, maySend: () => !signal.aborted && attempt.maySend() });
  } finally {
    cancel();
    attempt.signal.removeEventListener('abort', stop);
    control.abort('its attempt has ended');
  }
}

/** Or why nothing may leave. */
function outletFor({ transport, root, environment, secretOf }: PerformerParts, attempt: Attempt): Outlet | string {
  const { manifest } = attempt.build;
  const { targets, performer } = attempt.plan;
  const chosen = manifest.environments.find(({ name }) => name === environment);
  // An older build's URLs, as they are written, may be production's.
  if (environment !== undefined && !chosen && (targets.length > 0 || performer.kind === 'http'))
    return `its instance's build has no environment ${JSON.stringify(environment)}`;
  const read = credentialsOf(manifest, performer).map((plan) => readCredential(plan, root, secretOf?.(plan)));
  const credentials = read.filter((each) => typeof each !== 'string');
  const routes = { targets, moves: chosen?.targets ?? [] };
  return read.find((each) => typeof each === 'string') ?? { attempt, transport, routes, credentials };
}

export function createPerformer(parts: PerformerParts): ClosablePerform {
  const pool = createPool();
  async function perform(given: Attempt, transport = parts.transport): Promise<Answer> {
    const { kind, performer } = given.plan;
    if (performer.kind === 'host') return askHost(given, parts.hostHandlers.get(kind));
    return withinTime(given, parts.clock, async (attempt) => {
      const outlet = outletFor({ ...parts, transport }, attempt);
      if (typeof outlet === 'string') return { kind: 'unsent', reason: outlet };
      return performer.kind === 'http' ? askTarget(outlet, performer) : runHandler(pool, outlet, performer.file);
    });
  }
  function digestSecrets({ credentials }: Manifest, names: readonly string[]): string | undefined {
    const plans = credentials.filter(({ name }) => names.includes(name));
    const read = plans.map((plan) => readCredential(plan, parts.root, parts.secretOf?.(plan)));
    return read.every((each) => typeof each !== 'string') ? sentSecrets(read).digest : undefined;
  }
  return Object.assign(perform, { close: pool.close, digestSecrets });
}
