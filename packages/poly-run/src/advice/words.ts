// Advice and verdicts, as a person reads them. The lines are not yet `printable`.
import { showCount, showNumber } from '@poly-lang/core';
import type { Advice } from '@poly-lang/gate/facts';
import type { EventBody } from '../ledger/events.ts';

export const evidenceText = ({ support, broken }: Pick<Advice, 'support' | 'broken'>): string =>
  `${showNumber(support - broken)} of ${showCount(support, 'case')}`;

export const adviceText = (advice: Advice): string =>
  `${advice.finding}: ${advice.text} (held in ${evidenceText(advice)}, real by ${advice.by})${advice.finding === 'kept' ? '' : `: ${advice.message}`}`;

export const failureText = (failure: string): string => `the rules could not be consulted: ${failure}`;

export function adviceTitle({ stage, advice, failure }: Extract<EventBody, { type: 'advice' }>): string {
  const where = stage === 'issue' ? 'at issue' : 'at the gate';
  if (failure !== undefined) return `${where}: ${failureText(failure)}`;
  return advice.length > 0 ? where : `${where}: no rule applies any longer`;
}

export const verdictText = ({ by, right, note }: Extract<EventBody, { type: 'verdict' }>): string =>
  `${by} judged the answer ${right ? 'right' : 'wrong'}${note === undefined ? '' : `, noting ${JSON.stringify(note)}`}`;
