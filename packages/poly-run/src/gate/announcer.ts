// Tells a webhook of each escalation, at least once. It runs beside the worker and shares nothing with deciding: it finds
// what waits in the store, holds no lock while it sends, and writes only how far it has got.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Manifest, messageOf, type WebhookPlan } from '@poly-lang/core';
import { readCredential } from '../effects/secrets.ts';
import type { Setup } from '../effects/setup.ts';
import { addressOf, isMapped } from '../effects/targets.ts';
import type { Transport } from '../effects/transport.ts';
import type { Context } from '../kernel/context.ts';
import { derivedId } from '../kernel/ids.ts';
import type { Notice } from '../kernel/results.ts';
import type { Announcement, IntentRow } from '../store/intent-row.ts';
import type { Work } from '../store/work.ts';
import { escalatedIntents, escalationOf, waitingOf } from './escalations.ts';
import { governing } from './governor.ts';
import { answerCommand } from './intents.ts';

const [POLL_MS, TIMEOUT_MS, BACKOFF_MS, BACKOFF_MAX_MS] = [1000, 10_000, 1000, 600_000];
/** After this long, a try whose worker died is made again by another. */
const LEASE_MS = TIMEOUT_MS + 2000;
const SENDS_AT_ONCE_MAX = 8;

export interface AnnouncerParts extends Setup {
  readonly context: Context;
  readonly transport: Transport;
  readonly notify: (notice: Notice) => void;
}

export interface Announcer {
  /** Makes the tries that are due, and says whether there were any. */
  round(): Promise<boolean>;
  /** Goes round until it is stopped. */
  start(): void;
  stop(): Promise<void>;
}

/** Undefined unless a try is due. An intent that escalates again is announced again, under another id. */
function dueAnnouncement(intent: IntentRow, now: number): Announcement | undefined {
  const escalation = escalationOf(intent);
  if (!escalation || now >= escalation.deadline) return undefined;
  const id = derivedId('announcement', intent.id, escalation.reason, escalation.since, intent.approvals?.length ?? 0);
  const known = intent.announcement?.id === id ? intent.announcement : { id, tries: 0, dueAt: now };
  return known.dueAt !== null && known.dueAt <= now ? known : undefined;
}

async function findDue({ session, now }: Work): Promise<IntentRow[]> {
  const due = (await escalatedIntents(session)).filter((intent) => dueAnnouncement(intent, now));
  // The least tried go first, so that those which the webhook always refuses keep no other waiting.
  const tries = (intent: IntentRow): number => dueAnnouncement(intent, now)?.tries ?? 0;
  return due.sort((a, b) => tries(a) - tries(b) || a.createdAt - b.createdAt);
}

export function createAnnouncer({ context, transport, root, environment, notify }: AnnouncerParts): Announcer {
  const stopping = new AbortController();
  let running: Promise<void> | undefined;

  /** Gives the row as `next` left it, or undefined if that gave nothing to write. */
  function update({ id, instance }: IntentRow, next: (intent: IntentRow, now: number) => Announcement | undefined) {
    async function run(work: Work): Promise<IntentRow | undefined> {
      const intent = await work.get('intents', id);
      const announcement = intent && next(intent, work.now);
      if (!announcement) return undefined;
      work.put('intents', { ...intent, announcement });
      return { ...intent, announcement };
    }
    return context.committer.commit({ name: 'lease', instances: [instance], reads: [['intents', id]], run });
  }

  /** Gives why it failed, if it did. No redirect is followed, so the credential goes nowhere else. */
  async function send(manifest: Manifest, id: string, told: object): Promise<string | undefined> {
    const { url, credential: name } = manifest.webhook as WebhookPlan;
    const chosen = manifest.environments.find((each) => each.name === environment);
    const moves = chosen?.targets ?? [];
    if (environment !== undefined && (!chosen || (moves.length > 0 && !isMapped(moves, url))))
      return `the governing build's environment ${JSON.stringify(environment)} does not map it`;
    const plan = manifest.credentials.find((each) => each.name === name);
    const credential = plan && readCredential(plan, root);
    if (typeof credential === 'string') return credential;
    const timeout = new AbortController();
    const stop = (): void => timeout.abort('no answer came in time');
    const timer = setTimeout(stop, TIMEOUT_MS);
    stopping.signal.addEventListener('abort', stop);
    const delivery = await transport.send({
      url: addressOf({ targets: [], moves }, new URL(url)),
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'idempotency-key': id,
        ...(credential && { [credential.header]: credential.value }),
      },
      body: Buffer.from(JSON.stringify({ type: 'escalated', id, project: manifest.project, ...told })),
      needsNewConnection: false,
      responseBytesMax: 2 ** 16,
      signal: timeout.signal,
      maySend: () => !stopping.signal.aborted,
    });
    clearTimeout(timer);
    stopping.signal.removeEventListener('abort', stop);
    if (delivery.kind !== 'response') return delivery.reason;
    return delivery.status >= 200 && delivery.status < 300 ? undefined : `HTTP ${delivery.status}`;
  }

  async function announce(manifest: Manifest, found: IntentRow): Promise<void> {
    const claimed = await update(found, (intent, now) => {
      const due = dueAnnouncement(intent, now);
      return due && { ...due, tries: due.tries + 1, dueAt: now + LEASE_MS };
    });
    const waiting = claimed && (await waitingOf(context.database.reader, claimed));
    if (!claimed?.announcement || !waiting) return;
    const { id, tries } = claimed.announcement;
    const failure = await send(manifest, id, { ...waiting, command: answerCommand(waiting) });
    const backoffMs = Math.min(BACKOFF_MS * 2 ** (tries - 1), BACKOFF_MAX_MS);
    await update(found, ({ announcement }, now) =>
      announcement?.id === id && announcement.dueAt !== null
        ? { ...announcement, dueAt: failure === undefined ? null : now + backoffMs }
        : undefined,
    );
    if (failure === undefined || stopping.signal.aborted) return;
    const message = `The webhook was not told of intent ${found.id}, at try ${tries}: ${failure}. It is tried again while the intent waits.`;
    notify({ level: 'warn', code: 'webhook-failed', message, instance: found.instance });
  }

  async function round(): Promise<boolean> {
    const { manifest, due } = await context.look(async (work) => {
      const { manifest } = (await governing(context, work)).build;
      return { manifest, due: manifest.webhook ? await findDue(work) : [] };
    });
    const queue = due.values();
    async function sender(): Promise<void> {
      for (const intent of queue) if (!stopping.signal.aborted) await announce(manifest, intent);
    }
    const endings = await Promise.allSettled(Array.from({ length: SENDS_AT_ONCE_MAX }, sender));
    const failed = endings.find((each) => each.status === 'rejected');
    if (failed) throw failed.reason;
    return due.length > 0;
  }

  async function goRound(): Promise<void> {
    for (let complaint = ''; !stopping.signal.aborted; ) {
      const trouble = await round().then(() => '', messageOf);
      if (trouble && trouble !== complaint)
        notify({ level: 'warn', code: 'webhook-failed', message: `The webhook cannot be told: ${trouble}` });
      complaint = trouble;
      await sleep(POLL_MS, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }

  return {
    round,
    start() {
      running ??= goRound();
    },
    async stop() {
      stopping.abort();
      await running;
    },
  };
}
