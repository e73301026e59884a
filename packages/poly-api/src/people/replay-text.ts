import { showCount } from '@poly-lang/core';
import type { ChangedDecision, Fate, Replay } from '@poly-lang/run/gate';
import { sawText } from '@poly-lang/serve/words';
import { callText, timeText } from '../serving/values.ts';
import { field } from './text.ts';

const fateText = ({ type, reason, message }: Fate): string =>
  `${type}${reason === undefined ? '' : `, as ${reason}`}${message === undefined ? '' : `: ${message}`}`;

const changeLines = ({ intent, at, kind, data, was, would }: ChangedDecision): string[] => [
  `${timeText(at)}  ${callText(kind, undefined, data)}, intent ${intent}`,
  field('was', fateText(was)),
  field('would be', fateText(would)),
  ...(would.saw?.length ? [field('seeing', sawText(would.saw))] : []),
  '',
];

/** What the replay cannot know. */
export function caveatsOf({ changed, totals, unread, problems }: Replay, hasMonitors: boolean): string[] {
  const caveats = [
    changed > 0 &&
      'A changed decision would have changed later steps, budgets and claims. Each later effect is judged as it was really proposed.',
    totals.some(({ would }) => would === 'escalated') &&
      'Nobody was asked about the new escalations, so each counts as unanswered.',
    hasMonitors &&
      'The monitors start at the beginning of the ledger. Once admitted, a new one starts then, and one that keeps its name keeps its state.',
    ...problems.map((problem) => `${showCount(unread, 'decision')} in all could not be replayed. ${problem}`),
  ];
  return caveats.filter((caveat) => caveat !== false);
}

export function replayLines(replay: Replay, scope: string, caveats: readonly string[]): string[] {
  const { decisions, changed, changes, totals, refused, moot, warned } = replay;
  if (decisions === 0) return [`The ledger has no decision on an effect of ${scope}, so there is nothing to replay.`];
  const counted = (count: number, text: string): string[] => (count > 0 ? [`  ${count} ${text}`] : []);
  return [
    ...changes.flatMap(changeLines),
    ...(changed > changes.length ? [`${changed - changes.length} more are not shown. Raise \`--limit\`.`, ''] : []),
    `${changed} of ${showCount(decisions, 'decision')} would change.`,
    ...totals.flatMap(({ was, would, count }) =>
      counted(count, was === would ? `${was} for another reason` : `${was}, and would be ${would}`),
    ),
    ...counted(warned, 'would be allowed with a warning'),
    ...counted(refused, 'made by the five refusals, which no policy overrules'),
    ...counted(moot, 'made after an approval that would not have been asked for'),
    ...caveats.map((caveat) => `note  ${caveat}`),
  ];
}
