import { reserveAgain } from '../gate/budgets.ts';
import { standingOf } from '../gate/standing.ts';
import { claimId, keepClaim } from '../kernel/claims.ts';
import type { IntentInHand } from '../kernel/in-hand.ts';
import type { IntentRow } from '../store/intent-row.ts';
import type { Work } from '../store/work.ts';
import { readRetry } from './records.ts';
import { noteTrouble } from './troubles.ts';

/** For an intent that has ended. What a person's `--did-not-happen` let go is taken again. */
export async function heedLateOk(work: Work, intent: IntentRow): Promise<void> {
  if (intent.outcome === 'exhausted' && !intent.resolution)
    return noteTrouble(work, 'in-doubt', intent, 'it was given up, and then the target answered `ok`');
  if (intent.resolution?.happened !== false) return;
  work.put('intents', { ...intent, outcome: 'exhausted', resolution: undefined });
  const claim = claimId(work.rules, intent.kind, intent.data) ?? intent.claim;
  if (claim) await keepClaim(work, claim, intent.id);
  await reserveAgain(work, intent.reserved ?? []);
  await noteTrouble(
    work,
    'in-doubt',
    intent,
    'a person said that it did not happen, and then the target answered `ok`',
  );
}

/** A retry is used when its attempt is made, which a hold may put off. */
export async function isRetryVoid({ context, work }: IntentInHand, record: string): Promise<boolean> {
  const row = await work.get('records', record);
  return !row || standingOf(row, readRetry, work.rules, context.standing.keyrings(work))?.flaw !== null;
}
