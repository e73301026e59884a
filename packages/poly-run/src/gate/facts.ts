// Reads from the store all that the five refusals look at, in the transaction that decides.
import type { EffectLimits, Manifest } from '@poly-lang/core';
import { type BodyFacts, type Facts, readApproval, whyVoid } from '@poly-lang/gate';
import { contentsIn } from '../effects/contents.ts';
import type { IntentInHand } from '../kernel/in-hand.ts';
import type { BodyRow } from '../store/rows.ts';
import { payloadDigest } from './escalations.ts';
import { marksOf } from './marks.ts';
import { standingOf } from './standing.ts';

function bodyFacts(row: BodyRow | undefined, { sources }: Manifest): BodyFacts | null {
  if (!row || row.erasedAt !== null) return null;
  const isTrusted = sources.some(({ name, trusted }) => trusted && name === row.source);
  return { source: row.source, isTrusted, ...marksOf(row) };
}

export async function bodiesOf(
  { work, effect, intent }: IntentInHand,
  limits: EffectLimits,
  manifest: Manifest,
): Promise<Facts['bodies']> {
  if (limits.envelopes.length === 0 && !limits.audience && limits.freshnessMs === null) return [];
  const bodies: Facts['bodies'][number][] = [];
  for (const place of effect.params)
    for (const id of contentsIn([place], intent.data))
      bodies.push({ param: place.name, body: bodyFacts(await work.get('bodies', id), manifest) });
  return bodies;
}

export async function authorityOf(
  { context: { standing }, work, intent: { cause } }: IntentInHand,
  { uses }: EffectLimits,
): Promise<Pick<Facts, 'grants' | 'agent'>> {
  const grants: Facts['grants'][number][] = [];
  for (const { credential } of uses) grants.push(...(await standing.grantsOf(work, credential)));
  const agent = cause.kind === 'agent' ? { name: cause.name, chains: await standing.chainsOf(work, cause.name) } : null;
  return { grants, agent };
}

/** An approval is verified again at its use, since its signer's key may have been revoked, or its time run out. */
export async function liftedOf({ context, work, intent }: IntentInHand): Promise<string[]> {
  const lifted: string[] = [];
  for (const id of intent.approvals ?? []) {
    const row = await work.get('records', id);
    const approval =
      row?.type === 'approval' && standingOf(row, readApproval, work.rules, context.standing.keyrings(work));
    if (!approval || whyVoid(approval, work.now)) continue;
    const { answer, intent: named, payload, reason } = approval.body;
    if (answer === 'approve' && named === intent.id && payload === payloadDigest(intent)) lifted.push(reason);
  }
  return lifted;
}
