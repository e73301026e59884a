// What became of the effects that an agent caused, read from the ledger. Other callers' events are not shown to it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { JsonObject } from '@poly-lang/core';
import type { Caller, Kernel, LedgerEvent } from '@poly-lang/run';

const EVENTS_MAX = 1000;
const LOOK_EVERY_MS = 25;

export interface Effect {
  readonly id: string;
  readonly kind: string;
  readonly data: JsonObject;
  readonly status:
    | 'proposed'
    | 'held'
    | 'allowed'
    | 'escalated'
    | 'denied'
    | 'ok'
    | 'failed'
    | 'exhausted'
    | 'duplicate';
  readonly reason?: string;
  readonly message?: string;
}

type Step = Extract<LedgerEvent, { type: 'step' }>;

/** Any other message may tell of a budget's total, a rule or a person's note, which the HTTP API keeps from an agent too. */
const TOLD: readonly unknown[] = ['no-mandate', 'outside-mandate'];

function after(effect: Effect, event: LedgerEvent): Effect {
  const { id, kind, data } = effect;
  const { reason, message } = event as Pick<Effect, 'reason' | 'message'>;
  if (event.type === 'approved') return { id, kind, data, status: 'proposed' };
  if (event.type === 'allowed') return { id, kind, data, status: 'allowed' };
  if (event.type === 'denied' || event.type === 'escalated' || event.type === 'held')
    return { id, kind, data, status: event.type, reason, message: TOLD.includes(reason) ? message : undefined };
  // A denial completes as `failed`, which says less. Only a doubt that an earlier attempt left says more.
  if (event.type !== 'completed' || (effect.status === 'denied' && event.outcome === 'failed')) return effect;
  return { id, kind, data, status: event.outcome, reason };
}

function effectsIn(events: readonly LedgerEvent[], isWanted: (step: Step) => boolean): Effect[] {
  const effects = new Map<string, Effect>();
  for (const event of events) {
    for (const intent of event.type === 'step' && isWanted(event) ? (event.intents ?? []) : [])
      if (intent.intent === 'emit')
        effects.set(intent.id, { id: intent.id, kind: intent.kind, data: intent.data, status: 'proposed' });
    const effect = 'intent' in event ? effects.get(event.intent) : undefined;
    if (effect) effects.set(effect.id, after(effect, event));
  }
  return [...effects.values()];
}

export interface Watch {
  readonly id: string;
  readonly caller: Caller;
  /** Only what this step emitted, and the runtime's steps after it. */
  readonly seq?: number;
  /** How long to wait for those that are not yet judged, or not yet answered. */
  readonly waitMs: number;
  readonly signal: AbortSignal;
}

export async function watchEffects(kernel: Kernel, { id, caller, seq, waitMs, signal }: Watch): Promise<Effect[]> {
  const isWanted = (step: Step): boolean =>
    step.cause.kind === caller.kind &&
    step.cause.name === caller.name &&
    (seq === undefined || step.seq === seq || (step.seq > seq && step.origin.kind !== 'dispatch'));
  const instance = await kernel.context.look((work) => work.get('instances', id));
  const start = Math.max(0, (instance?.position ?? 0) - EVENTS_MAX);
  const deadline = performance.now() + waitMs;
  const events: LedgerEvent[] = [];
  for (;;) {
    events.push(...(await kernel.events(id, { after: events.at(-1)?.position ?? start, limit: EVENTS_MAX })));
    const effects = effectsIn(events, isWanted);
    const isOpen = effects.some(({ status }) => status === 'proposed' || status === 'allowed');
    if (!isOpen || signal.aborted || performance.now() >= deadline) return effects;
    await sleep(LOOK_EVERY_MS);
  }
}

const FATES: Readonly<Record<Effect['status'], string>> = {
  proposed: 'is not judged yet. Do not ask again: call `show` later',
  held: 'cannot be judged until a person mends the policy. Do not ask again: tell the person',
  allowed: 'is allowed, and has no answer yet. Do not ask again: call `show` later',
  escalated:
    'is escalated, and waits for a person to approve it. You cannot approve it, so do not ask again: tell the person, and call `show` later',
  denied: 'is denied, and was not carried out',
  ok: 'was carried out',
  failed: 'failed, and was not carried out',
  exhausted: 'got no answer, and may have been carried out. A person must find out',
  duplicate: 'was not sent, because another request has already claimed it',
};

export function effectLine({ id, kind, data, status, reason, message }: Effect): string {
  const why = [reason, message].filter(Boolean).join(': ');
  return `${kind} ${JSON.stringify(data)} (${id}) ${FATES[status]}.${why && ` Reason: ${why}`}`;
}
