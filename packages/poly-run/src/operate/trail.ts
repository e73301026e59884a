// What one key signed or caused in a store. It reads the whole ledger, which a revocation can afford.
import type { JsonObject } from '@poly-lang/core';
import { type KeyEntry, type RecordType, readCertificate, readUnverified, unseal } from '@poly-lang/trust';
import { filedAtOf } from '../kernel/programs.ts';
import type { LedgerEvent } from '../ledger/events.ts';
import { eventPages, readable, type Snapshot } from '../ledger/snapshot.ts';
import type { IntentRow } from '../store/intent-row.ts';
import { pagesOf, readRow } from '../store/read.ts';
import type { RecordRow } from '../store/rows.ts';

/** Times are the store's own. */
export interface KeyTrail {
  /** Those that it admitted, or accepted something of. `instances` counts the unfinished ones that run it. */
  readonly builds: {
    readonly build: string;
    readonly filedAt: number;
    readonly void: boolean;
    readonly instances: number;
  }[];
  readonly records: {
    readonly id: string;
    readonly type: string;
    readonly filedAt: number;
    /** The intent, instance, agent, credential, record or kind that it names. */
    readonly about: string | null;
    /** `history` was used before the time, and stays good. `suspect` was filed since. `void` gives nothing more. */
    readonly standing: 'history' | 'suspect' | 'void';
  }[];
  /** The steps that a caller of its name and kind dispatched since the time. */
  readonly steps: {
    readonly instance: string;
    readonly action: string;
    readonly at: number;
    readonly stepKind: string;
  }[];
  /** The effects that such a caller has caused since the time, by completions, timers and messages too. */
  readonly intents: Pick<IntentRow, 'id' | 'instance' | 'kind' | 'data' | 'status' | 'outcome'>[];
}

const STANDING_TYPES = ['grant', 'mandate', 'delegation', 'adjudication', 'verdict'];

async function isUnused({ session }: Snapshot, { id, type }: RecordRow, body: JsonObject): Promise<boolean> {
  if (type !== 'approval' && type !== 'retry') return STANDING_TYPES.includes(type);
  const intent = await readRow(session, 'intents', String(body.intent));
  if (type === 'retry') return intent?.retry === id && intent.attempts === body.attempts;
  return intent?.status === 'proposed' || intent?.status === 'escalated';
}

export async function readKeyTrail(snapshot: Snapshot, key: KeyEntry): Promise<KeyTrail> {
  const { session } = snapshot;
  const since = key.revokedSince ?? Number.NEGATIVE_INFINITY;
  const isSigned = (envelope: unknown): boolean => unseal(envelope)?.keyId === key.id;
  const trail: KeyTrail = { builds: [], records: [], steps: [], intents: [] };
  for await (const page of pagesOf(session, 'builds')) {
    for (const row of page) {
      if (![JSON.parse(row.certificate), ...readCertificate(row.certificate).body.acceptances].some(isSigned)) continue;
      const sql = 'SELECT count(*) AS instances FROM poly_instances WHERE terminal = 0 AND build = $1';
      const [{ instances }] = await session.all<{ instances: number }>(sql, [row.id]);
      trail.builds.push({ build: row.id, filedAt: filedAtOf(row), void: filedAtOf(row) >= since, instances });
    }
  }
  for await (const page of pagesOf(session, 'records')) {
    for (const row of page.filter(({ envelope }) => isSigned(envelope))) {
      const { id, type, storedAt: filedAt } = row;
      const { body } = readUnverified(row.envelope, type as RecordType);
      const named = body.intent ?? body.instance ?? body.agent ?? body.credential ?? body.record ?? body.kind;
      const standing = filedAt >= since ? 'suspect' : (await isUnused(snapshot, row, body)) ? 'void' : 'history';
      trail.records.push({ id, type, filedAt, about: typeof named === 'string' ? named : null, standing });
    }
  }
  for await (const page of eventPages(session)) {
    for (const { instance, position, body } of page) {
      const event = readable<LedgerEvent>(body, `Event ${position} of ${instance}`);
      if (event.type !== 'step' || event.at < since) continue;
      const { cause, origin, action, at, stepKind, intents = [] } = event;
      if (cause.kind !== key.kind || cause.name !== key.name) continue;
      if (origin.kind === 'dispatch') trail.steps.push({ instance, action, at, stepKind });
      for (const { id, kind, data } of intents.filter((each) => each.intent === 'emit')) {
        const { status = 'proposed', outcome = null } = (await readRow(session, 'intents', id)) ?? {};
        trail.intents.push({ id, instance, kind, data, status, outcome });
      }
    }
  }
  trail.records.sort((a, b) => a.filedAt - b.filedAt);
  trail.steps.sort((a, b) => a.at - b.at);
  return trail;
}
