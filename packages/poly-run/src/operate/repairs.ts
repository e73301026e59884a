// Resolving, retrying and abandoning. None writes a machine's state: at most, the one completion is offered.
import { RuntimeError } from '../errors.ts';
import { release } from '../gate/budgets.ts';
import type { Filing } from '../gate/filing.ts';
import { countUnjudged, mayBeUncounted } from '../gate/unjudged.ts';
import { releaseClaim } from '../kernel/claims.ts';
import { complete, endIntent } from '../kernel/completion.ts';
import { isInstanceId, isIntentId, noInstance } from '../kernel/ids.ts';
import { change, type IntentInHand, intentInHand } from '../kernel/in-hand.ts';
import { LOST, windowEnd } from '../kernel/outbox.ts';
import { unlessUntrusted } from '../kernel/untrusted.ts';
import { type LedgerEvent, type Repaired, record } from '../ledger/events.ts';
import { eventsOfIntent } from '../ledger/intent-events.ts';
import type { IntentRow } from '../store/intent-row.ts';
import { selectRows } from '../store/read.ts';
import type { InstanceRow } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import type { Abandonment, Retry, Settlement } from './records.ts';
import { clearTrouble } from './troubles.ts';

type Scene = Pick<Filing, 'context' | 'work'>;

const conflict = ({ id }: IntentRow, why: string): RuntimeError => new RuntimeError('conflict', `Intent ${id} ${why}.`);

export const isAnsweredOk = (events: readonly LedgerEvent[]): boolean =>
  events.some((event) => event.type === 'answer' && event.answer === 'ok');

async function instanceOf(work: Work, id: string): Promise<InstanceRow> {
  const row = isInstanceId(id) ? await work.get('instances', id) : undefined;
  if (!row) throw noInstance(id);
  return row;
}

/** An attempt whose lease has run out is in doubt, though no worker may be left to say so. */
async function withNoAttempt(work: Work, intent: IntentRow): Promise<IntentRow> {
  if (intent.status !== 'attempting') return intent;
  if ((intent.dueAt ?? 0) > work.now)
    throw conflict(intent, 'is being attempted. Wait for its answer; `poly pause` keeps another attempt from starting');
  const { id, attempts: attempt } = intent;
  const event = { type: 'answer', intent: id, attempt, answer: LOST.kind, reason: LOST.reason } as const;
  record(work, await instanceOf(work, intent.instance), event);
  return { ...intent, status: 'allowed', inDoubt: true };
}

async function intentFor(work: Work, signed: Pick<Retry, 'intent' | 'attempts'>): Promise<IntentRow> {
  const intent = isIntentId(signed.intent) ? await work.get('intents', signed.intent) : undefined;
  if (!intent) throw new RuntimeError('not-found', 'This store has no such intent. See `poly ls --attention`.');
  if (intent.resolution)
    throw conflict(intent, `is resolved already: it ${intent.resolution.happened ? 'happened' : 'did not happen'}`);
  if (intent.attempts !== signed.attempts) throw conflict(intent, 'has been attempted again meanwhile. Look again');
  return withNoAttempt(work, intent);
}

/** A worker that lost its lease may only have been paused, and may still send until the attempt's timeout. */
async function refuseIfItMayHaveHappened({ context, work }: Scene, intent: IntentRow): Promise<void> {
  const events = await eventsOfIntent(work.session, intent);
  if (isAnsweredOk(events))
    throw conflict(intent, 'was answered `ok` by its target, so it happened. Give `--happened`');
  const isAnswered = (attempt: number): boolean =>
    events.some((event) => event.type === 'answer' && event.attempt === attempt && event.reason !== LOST.reason);
  const lost = events.findLast((event) => event.type === 'attempt' && !isAnswered(event.attempt));
  if (!lost) return;
  // A build that is no longer trusted sends nothing.
  const machine = await unlessUntrusted(
    context.programs.machineOf(work.session, await instanceOf(work, intent.instance)),
  );
  const { timeoutMs = 0 } = machine?.module.description.effects.find(({ name }) => name === intent.effect) ?? {};
  const waitMs = lost.at + timeoutMs - work.now;
  if (waitMs > 0)
    throw conflict(
      intent,
      `may still be sent by a worker that has gone silent. Ask the target again in ${Math.ceil(waitMs / 1000)} s`,
    );
}

/** A person cannot give the target's result, so an `ok` that needs one is not offered. */
function outcomeOfOpen({ effect, intent }: IntentInHand, happened: boolean): 'ok' | 'failed' | 'exhausted' {
  if (!happened) return 'failed';
  const ok = effect.completions.find(({ outcome }) => outcome === 'ok');
  return !intent.retry && ok?.args.some(({ kind }) => kind === 'result') ? 'exhausted' : 'ok';
}

export async function resolve(
  scene: Scene,
  body: Pick<Settlement, 'intent' | 'attempts' | 'happened'>,
  signed: Repaired,
): Promise<void> {
  const { context, work } = scene;
  const { happened } = body;
  const intent = await intentFor(work, body);
  const { id, outcome } = intent;
  const event = { type: 'resolved', intent: id, happened, ...signed } as const;
  const wasRejected = await clearTrouble(work, 'rejected-completion', id);
  if (outcome === null ? !intent.inDoubt : outcome !== 'exhausted') {
    const state = outcome === null ? 'nothing of it has reached its target' : `it ended as \`${outcome}\``;
    if (!wasRejected) throw conflict(intent, `is not in doubt: ${state}`);
    if (happened !== (outcome === 'ok'))
      throw conflict(intent, `is not in doubt: ${state}. Give \`--${happened ? 'did-not-happen' : 'happened'}\``);
    return void record(work, await instanceOf(work, intent.instance), event);
  }
  if (!happened) await refuseIfItMayHaveHappened(scene, intent);
  const resolution = { record: signed.record, happened };
  if (outcome === null) {
    const inHand = await intentInHand(context, work, intent);
    change(inHand, { resolution, escalation: undefined }, event);
    return complete(
      inHand,
      outcomeOfOpen(inHand, happened),
      `${signed.by} says that it ${happened ? 'happened' : 'did not happen'}`,
    );
  }
  await clearTrouble(work, 'in-doubt', id);
  work.put('intents', { ...intent, resolution, outcome: happened ? 'ok' : 'failed' });
  record(work, await instanceOf(work, intent.instance), event);
  if (happened) return;
  await releaseClaim(work, intent);
  await release(work, intent.reserved ?? []);
}

/** The intent in hand, or why it may not be sent again. It writes nothing. */
export async function retriable({ context, work }: Scene, intent: IntentRow): Promise<IntentInHand | string> {
  const { outcome, status, attempts } = intent;
  if (outcome !== null && outcome !== 'exhausted') return `is not in doubt: it ended as \`${outcome}\``;
  if (outcome === null && (status !== 'allowed' || attempts === 0)) return 'has not been attempted yet';
  if ((await instanceOf(work, intent.instance)).abandoned) return 'is of an instance that was abandoned';
  if (intent.isBarred) return 'may have been sent in a history that a restore lost, so it could run twice';
  const events = await eventsOfIntent(work.session, intent);
  if (isAnsweredOk(events)) return 'was answered `ok` by its target';
  // A restore puts in doubt what the gate has yet to judge, and a retry would take it past a denial.
  if (!events.some(({ type }) => type === 'allowed')) return 'was never allowed by the gate';
  const upgrades = await work.session.all<{ body: string }>(
    `SELECT body FROM poly_events WHERE instance = $1 AND position > $2 AND body LIKE '%"type":"upgraded"%'`,
    [intent.instance, events[0]?.position ?? 0],
  );
  if (upgrades.some(({ body }) => (JSON.parse(body) as LedgerEvent).type === 'upgraded'))
    return 'is of an instance that has moved to another build, whose request may be another';
  const inHand = await intentInHand(context, work, intent);
  if (intent.inDoubt && inHand.effect.idempotence === null && inHand.effect.class !== 'none')
    return 'is of an effect that is not idempotent, so it could run twice';
  return work.now < windowEnd(inHand) ? inHand : "is past its key's window, so it could run twice";
}

/** One that has ended gets one more attempt. One that waits for its next attempt waits no longer. */
export async function retry(scene: Scene, body: Pick<Retry, 'intent' | 'attempts'>, signed: Repaired): Promise<void> {
  const { work } = scene;
  const intent = await intentFor(work, body);
  const inHand = await retriable(scene, intent);
  if (typeof inHand === 'string')
    throw conflict(
      intent,
      `${inHand}${intent.outcome === 'exhausted' ? '. Ask its target what happened, and use `poly resolve`' : ''}`,
    );
  const again = intent.outcome !== null && {
    retry: signed.record,
    extraAttempts: intent.attempts + 1 - inHand.effect.attempts,
  };
  await clearTrouble(work, 'in-doubt', intent.id);
  change(
    inHand,
    { status: 'allowed', outcome: null, isParked: undefined, dueAt: work.now, ...again },
    { type: 'retried', intent: intent.id, ...signed },
  );
}

/** It needs no build, so it serves for an instance whose build is no longer trusted. What is in doubt stays so. */
export async function abandon(
  { context, work }: Scene,
  body: Pick<Abandonment, 'instance'>,
  signed: Repaired,
): Promise<void> {
  const { id, abandoned, terminal } = await instanceOf(work, body.instance);
  if (abandoned) throw new RuntimeError('conflict', `The instance ${id} is abandoned already.`);
  const rowsOf = async <Name extends 'intents' | 'timers' | 'attention'>(table: Name, condition = '') => {
    const rows = await selectRows(work.session, table, `WHERE instance = $1 ${condition} ORDER BY id`, [id]);
    await work.prefetch(
      table,
      rows.map((row) => row.id),
    );
    return rows;
  };
  const open: IntentRow[] = [];
  for (const intent of await rowsOf('intents', 'AND due_at IS NOT NULL')) open.push(await withNoAttempt(work, intent));
  const [timers, rejected] = [await rowsOf('timers'), await rowsOf('attention', "AND what = 'rejected-completion'")];
  if (terminal && open.length + timers.length + rejected.length === 0)
    throw new RuntimeError('conflict', `The instance ${id} has finished, and there is nothing to abandon.`);
  for (const timer of timers) work.remove('timers', timer.id);
  for (const each of rejected) work.remove('attention', each.id);
  let instance = record(
    work,
    { ...(await instanceOf(work, id)), abandoned: signed.record },
    { type: 'abandoned', ...signed },
  );
  for (const intent of open) {
    const outcome = intent.duplicateOf !== null ? 'duplicate' : intent.inDoubt ? 'exhausted' : 'failed';
    const inHand = mayBeUncounted(work, intent, outcome)
      ? await unlessUntrusted(intentInHand(context, work, intent))
      : undefined;
    instance = await endIntent(
      work,
      instance,
      { ...intent, escalation: undefined },
      outcome,
      'its instance was abandoned',
      inHand && (await countUnjudged(inHand)),
    );
  }
}
