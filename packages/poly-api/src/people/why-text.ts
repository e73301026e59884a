import { adviceText, answerCommand, type Explanation, type Opinion } from '@poly-lang/run/gate';
import { OUTCOMES, sawText, timeText, visible } from '@poly-lang/serve/words';
import { field, intentLines } from './text.ts';

const opinionLines = ({ by, rule, outcome, message, saw = [] }: Opinion): string[] => [
  `    ${by.padEnd(7)}  ${rule === undefined ? '' : `${rule} `}${OUTCOMES[outcome]}: ${message}`,
  ...(saw.length > 0 ? [`${' '.repeat(15)}it saw ${sawText(saw)}`] : []),
];

/** `flags` are those that find the same project and store again. */
export function whyText(why: Explanation, flags: string): string {
  const { status, outcome, escalation, history } = why;
  const denial = history.some(({ type }) => type === 'denied') ? 'denied, and so ' : '';
  const now = escalation ? `waits for a person until ${timeText(escalation.deadline)}` : (outcome ?? status);
  return [
    ...intentLines(why),
    field('now', denial + now),
    '',
    ...history.flatMap(({ at, text, opinions, advice = [] }) => [
      `${timeText(at)}  ${text}`,
      ...opinions.flatMap(opinionLines),
      ...advice.map((each) => `    ${adviceText(each)}`),
    ]),
    ...(escalation ? ['', `To approve it: ${answerCommand({ ...why, ...escalation })}${flags}`] : []),
  ]
    .map(visible)
    .join('\n');
}
