// Carries one permitted attempt to its answer, and the answer to the store.
import { messageOf, showDuration } from '@poly-lang/core';
import type { Answer, Attempt, Perform } from '../effects/attempt.ts';
import { TOO_LATE } from '../effects/reasons.ts';
import { storeResultBodies } from '../effects/result-bodies.ts';
import { inheritance } from '../gate/marks.ts';
import type { Guard } from '../restore/guard.ts';
import type { Boundary } from '../store/committer.ts';
import { readRow } from '../store/read.ts';
import { type Clock, setAlarm } from '../store/time.ts';
import { readBody, storeBody } from './bodies.ts';
import type { Context } from './context.ts';
import type { Permit } from './outbox.ts';

export interface CourierParts {
  readonly context: Context;
  readonly guard: Guard;
  readonly clock: Clock;
  readonly perform: Perform;
  readonly onBoundary: (boundary: Boundary) => void;
}

/** The time since it was made. One clock stands still while a machine sleeps and the other can go back, so it takes the greater. */
export function stopwatch(clock: Clock): () => number {
  const [now, elapsed] = [clock.now(), clock.elapsed()];
  return () => Math.max(clock.now() - now, clock.elapsed() - elapsed);
}

/** `ageMs` was started before the attempt was recorded. Aborting `control` gives the attempt up. It never rejects. */
export async function carry(
  parts: CourierParts,
  permit: Permit,
  ageMs: () => number,
  control: AbortController,
): Promise<Answer> {
  const { context, guard, perform, onBoundary } = parts;
  const { intent, machine, effect, plan, validMs } = permit;
  try {
    if (permit.anchorAt) await guard.reach(permit.anchorAt);
  } catch (error) {
    return { kind: 'unsent', reason: `its anchor could not be written: ${messageOf(error)}` };
  }
  const { signal } = control;
  const attempt: Attempt = {
    build: machine.build,
    plan,
    effect,
    machine: machine.plan.name,
    instance: intent.instance,
    instanceKey: permit.instanceKey,
    intent: intent.id,
    data: intent.data,
    key: intent.key,
    number: intent.attempts,
    signal,
    maySend: () => !signal.aborted && ageMs() < validMs,
    readBody: (id) => readBody(context, id),
    putBody: async (bytes, options) =>
      storeBody(
        context,
        intent.cause,
        bytes,
        { ...options, source: `effect:${intent.kind}` },
        await inheritance((id) => readRow(context.database.reader, 'bodies', id), permit),
      ),
  };
  onBoundary('attempt:before-send');
  if (!attempt.maySend()) return TOO_LATE;

  const givenUp = new Promise<Answer>((resolve) =>
    signal.addEventListener('abort', () => resolve({ kind: 'in-doubt', reason: String(signal.reason) }), {
      once: true,
    }),
  );
  const cancel = setAlarm(parts.clock, effect.timeoutMs, () =>
    control.abort(`no answer in ${showDuration(effect.timeoutMs)}`),
  );
  async function ask(): Promise<Answer> {
    const answer = await perform(attempt);
    // A handler stores its own bodies.
    if (answer.kind !== 'ok' || plan.performer.kind !== 'http') return answer;
    return { ...answer, result: await storeResultBodies(attempt, machine.module.description.actions, answer.result) };
  }
  // What was thrown could hold a credential.
  const answered = ask().catch((): Answer => ({ kind: 'in-doubt', reason: 'it failed unexpectedly' }));
  const answer = await Promise.race([givenUp, answered]);
  cancel();
  onBoundary('attempt:after-send');
  return answer;
}
