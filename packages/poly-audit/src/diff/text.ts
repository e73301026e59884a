import { showCount, showNumber } from '@poly-lang/core';
import { paragraphs, verdictLine } from '@poly-lang/pins/text';
import { groupBy } from '../collections.ts';
import { labelOf } from '../locks/model.ts';
import { cappedTable } from '../report/text.ts';
import { CHANGES, type Change, type DiffReport } from './diff.ts';

const CHANGES_SHOWN_MAX = 40;
const HASH_LENGTH_SHOWN = 24;

const isOpen = (kind: Change['kind']): boolean => CHANGES[kind].verdict === 'INCONCLUSIVE';

function rowOf({ kind, package: name, version, before, after, neededBy }: Change): string[] {
  const short = (text: string): string =>
    kind !== 'moved' && text.length > HASH_LENGTH_SHOWN ? `${text.slice(0, HASH_LENGTH_SHOWN)}…` : text;
  const how =
    kind === 'new-host' || kind === 'new-address'
      ? (after ?? '')
      : (before ?? after) !== undefined
        ? `${short(before || 'none')} → ${short(after || 'none')}`
        : '';
  return [
    kind === 'moved' ? name : labelOf({ name, version }),
    how,
    neededBy.length > 0 ? `needed by ${neededBy.join(' > ')}` : '',
  ];
}

export function diffText({ verdict, changes, problems, missing }: DiffReport, color: boolean): string {
  const groups = groupBy(changes, ({ kind }) => kind);
  const count = (kind: Change['kind']): string => `${showNumber(groups.get(kind)?.length ?? 0)} ${kind}`;
  const toReview = changes.filter(({ kind }) => CHANGES[kind].verdict === verdict).length;
  const head =
    verdict === 'CLEAN'
      ? 'no new install script, host or hash'
      : verdict === 'FINDINGS'
        ? `${showCount(toReview, 'change')} to review`
        : `${showCount(toReview, 'change')} could not be settled`;
  const meaning =
    problems.length > 0
      ? `${showCount(problems.length, 'file')} cannot be used.`
      : `${head}. ${count('added')}, ${count('removed')}, ${count('moved')}.`;
  const fetch =
    missing.length > 0
      ? 'Run `poly pins diff OLD NEW --print-missing | xargs -r npm cache add`.'
      : 'Install from the new lockfile with scripts off, or pass --tarballs DIR.';
  return paragraphs(
    cappedTable(problems.map(({ path, message }) => [`${path} ${message}`])),
    ...[...groups].map(([kind, each]) => [
      `${kind}: ${CHANGES[kind].title} (${showNumber(each.length)})`,
      ...cappedTable(each.map(rowOf), isOpen(kind) ? undefined : CHANGES_SHOWN_MAX),
      ...(isOpen(kind) ? [`  fix: ${fetch}`] : []),
    ]),
    [verdictLine(verdict, meaning, color)],
  );
}
