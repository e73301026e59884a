// Adjudications and verdicts, as a person reads them. The lines are not yet `printable`.
import { type JsonObject, showCount } from '@poly-lang/core';
import type { JudgedRule } from '@poly-lang/gate';
import { tableLines } from '@poly-lang/pins/text';
import { evidenceText } from '@poly-lang/run/gate';
import { field, noteLines } from '../people/text.ts';
import type { RuleJudgement, VerdictTally } from './calls.ts';
import type { JudgementDraft } from './drafts.ts';
import { tiedText } from './tie.ts';

const realText = (real: boolean): string => (real ? 'real' : 'not real');
const rightText = (right: boolean): string => (right ? 'right' : 'wrong');

const callText = (name: string, data: JsonObject): string =>
  `${name}(${Object.entries(data)
    .map(([param, value]) => `${param}: ${JSON.stringify(value)}`)
    .join(', ')})`;

export function judgementLines(draft: JudgementDraft, signer: string): string[] {
  if (draft.type === 'verdict') {
    const { body, earlier, asked } = draft;
    return [
      `${signer} is about to judge this answer ${rightText(body.right)}:`,
      field('intent', body.intent),
      field('asked', callText(body.kind, asked)),
      field('answer', callText(body.answer.action, body.answer.data)),
      ...(earlier ? [field('replaces', `${rightText(earlier.body.right)}, by ${earlier.by}`)] : []),
      ...noteLines(body),
    ];
  }
  const { body, earlier } = draft;
  const { rule, tie } = body;
  return [
    `${signer} is about to judge this rule ${realText(body.real)}:`,
    field('rule', `${rule.id}: ${rule.text}`),
    field('held in', `${evidenceText(rule)}, with a confidence of ${rule.confidence}`),
    field('machine', body.machine),
    ...(tie ? [field('read as', tiedText(rule, tie))] : []),
    ...(earlier ? [field('replaces', `${realText(earlier.body.real)}, by ${earlier.by}`)] : []),
    ...noteLines(body),
  ];
}

export function judgedText({ type, body }: JudgementDraft): string {
  if (type === 'verdict') return `The answer is judged ${rightText(body.right)}. See \`poly why ${body.intent}\`.`;
  return body.real
    ? `${body.rule.id} is real. From now on it advises on the effects of ${body.machine}, and decides nothing.`
    : `${body.rule.id} is not real, and gives no advice.`;
}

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
        `${rightText(right)}  ${intent}  ${kind} gave ${callText(action, data)}, judged by ${by}`,
        note === null ? '' : `, noting ${JSON.stringify(note)}`,
        flaw === null ? '' : `; that ${flaw}`,
      ].join(''),
    ),
    '',
    ...tableLines([
      ['decision', 'right', 'wrong', 'share right'],
      ...decisions.map(({ kind, right, wrong, share }) => [kind, `${right}`, `${wrong}`, `${(share * 100).toFixed(1)}%`]),
    ]),
  ];
}
