// Adjudications and verdicts, as a person reads them. The lines are not yet `printable`.
import { showCount } from '@poly-lang/core';
import type { JudgedRule } from '@poly-lang/gate';
import { tableLines } from '@poly-lang/pins/text';
import { evidenceText } from '@poly-lang/run/gate';
import { callText } from '../serving/values.ts';
import type { RuleJudgement, VerdictTally } from './calls.ts';

export const realText = (real: boolean): string => (real ? 'real' : 'not real');
export const rightText = (right: boolean): string => (right ? 'right' : 'wrong');

export type ListedRule = JudgedRule & { readonly judgements: readonly RuleJudgement[] };

const standingText = ({ real, by, machine, flaw, tiedAs, text, note }: RuleJudgement): string =>
  [
    `${realText(real)} for ${machine}, by ${by}`,
    tiedAs === null || tiedAs === text ? '' : `, read as ${tiedAs}`,
    note === null ? '' : `, noting ${JSON.stringify(note)}`,
    flaw === null ? '' : `; that ${flaw}`,
  ].join('');

export function rulesLines(rules: readonly ListedRule[]): string[] {
  const counted = (real: boolean): number =>
    rules.filter(({ judgements }) => judgements.some((each) => each.real === real && each.flaw === null)).length;
  return [
    ...rules.flatMap((rule) => [
      `${rule.id}  ${rule.text}  (${evidenceText(rule)})`,
      ...rule.judgements.map((each) => `    ${standingText(each)}`),
    ]),
    ...(rules.length > 0 ? [''] : []),
    `${showCount(rules.length, 'rule')}: ${counted(true)} real, ${counted(false)} not real. \`poly adjudicate RULE --real\` or \`--not-real\` judges one.`,
  ];
}

export function tallyLines({ decisions, verdicts }: VerdictTally): string[] {
  if (verdicts.length === 0) return ['No answer has a verdict. `poly verdict INTENT --right` or `--wrong` gives one.'];
  return [
    ...verdicts.map(({ intent, kind, action, data, right, by, note, flaw }) =>
      [
        `${rightText(right)}  ${intent}  ${kind} gave ${callText(action, undefined, data)}, judged by ${by}`,
        note === null ? '' : `, noting ${JSON.stringify(note)}`,
        flaw === null ? '' : `; that ${flaw}`,
      ].join(''),
    ),
    '',
    ...tableLines([
      ['decision', 'right', 'wrong', 'share right'],
      ...decisions.map(({ kind, right, wrong, share }) => [
        kind,
        `${right}`,
        `${wrong}`,
        `${(share * 100).toFixed(1)}%`,
      ]),
    ]),
  ];
}
