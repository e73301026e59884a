import { showCount, showNumber } from '@poly-lang/core';
import { painter, VERDICT_STYLES } from '@poly-lang/report';
import type { LedgerFinding, LedgerReport } from './result.ts';

const FINDINGS_SHOWN_MAX = 50;

const whereOf = ({ instance, position }: LedgerFinding): string =>
  instance === undefined ? '' : `instance ${instance}${position === undefined ? '' : `, event ${position}`}: `;

export function reportText(report: LedgerReport, color: boolean): string {
  const { verdict, findings, findingCount, doubts, instances, events, replayed, roots, anchoredRoot, unsealed } =
    report;
  const paint = painter(color);
  const unshown = findingCount - FINDINGS_SHOWN_MAX;
  const remarks = [
    ...findings
      .slice(0, FINDINGS_SHOWN_MAX)
      .map((each) => `${paint(each.kind.padEnd(9), 'red')} ${paint(whereOf(each) + each.message)}`),
    ...(unshown > 0 ? [`and ${showNumber(unshown)} more`] : []),
    ...doubts.map((doubt) => `${paint('unknown'.padEnd(9), 'yellow')} ${paint(doubt)}`),
  ];
  const anchored = anchoredRoot === null ? 'none of them anchored' : `anchored up to root ${showNumber(anchoredRoot)}`;
  return [
    ...remarks,
    ...(remarks.length > 0 ? [''] : []),
    `${showCount(events, 'event')} of ${showCount(instances, 'instance')}, with ${showCount(replayed, 'step')} replayed.`,
    `${showCount(roots, 'root')}${roots > 0 ? `, ${anchored}` : ''}. ${showCount(unsealed, 'event')} ${unsealed === 1 ? 'is' : 'are'} newer than the last root.`,
    ...(report.reconciliations > 0
      ? [`It was reconciled after ${showCount(report.reconciliations, 'restore')}, and lacks what was lost then.`]
      : []),
    paint(verdict, VERDICT_STYLES[verdict]),
  ].join('\n');
}
