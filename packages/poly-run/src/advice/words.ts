// Advice and verdicts, as a person reads them. The lines are not yet `printable`.
import { showCount, showNumber } from '@poly-lang/core';
import type { Advice } from '@poly-lang/gate/facts';
import type { Advised, EventBody } from '../ledger/events.ts';

export const evidenceText = ({ support, broken }: Pick<Advice, 'support' | 'broken'>): string =>
  `${showNumber(support - broken)} of ${showCount(support, 'case')}`;

const adviceText = (advice: Advice): string =>
  `${advice.finding}: ${advice.text} (held in ${evidenceText(advice)}, real by ${advice.by})${advice.finding === 'kept' ? '' : `: ${advice.message}`}`;

export const adviceLines = ({ advice, failure }: Advised): string[] => [
  ...(failure === undefined ? [] : [`the rules could not be consulted: ${failure}`]),
  ...advice.map(adviceText),
];

export const stageText = (stage: 'issue' | 'gate'): string => (stage === 'issue' ? 'at issue' : 'at the gate');

export const verdictText = ({ by, right, note }: Extract<EventBody, { type: 'verdict' }>): string =>
  `${by} judged the answer ${right ? 'right' : 'wrong'}${note === undefined ? '' : `, noting ${JSON.stringify(note)}`}`;
