import { showCount, showNumber } from '@poly-lang/core';
import { painter } from '@poly-lang/report';
import type { UpgradedInstance, UpgradeReport } from './result.ts';

const SHOWN_MAX = 50;

const nameOf = ({ id, machine, key, from }: UpgradedInstance): string =>
  `${id}  ${machine}${key === null ? '' : ` ${JSON.stringify(key)}`}, of build ${from.slice(0, 12)}`;

function section<Item>(title: string, items: readonly Item[], lines: (item: Item) => string[]): string[] {
  const more =
    items.length > SHOWN_MAX ? [`  and ${showNumber(items.length - SHOWN_MAX)} more, which \`--json\` lists`] : [];
  return items.length > 0 ? [title, ...items.slice(0, SHOWN_MAX).flatMap(lines), ...more, ''] : [];
}

export function reportText({ build, dryRun, moved, stayed, current, finished }: UpgradeReport, color: boolean): string {
  const paint = painter(color);
  const counts = [
    `${showCount(moved.length, 'instance')} ${dryRun ? 'would move' : 'moved'} to build ${build.slice(0, 12)}`,
    `${showNumber(stayed.length)} ${dryRun ? 'would stay' : 'stayed'} behind`,
    ...(current > 0 ? [`${showNumber(current)} ran it already`] : []),
    ...(finished > 0 ? [`${showNumber(finished)} finished on an older one`] : []),
  ];
  return [
    ...section(paint(dryRun ? 'Would move:' : 'Moved:', 'green'), moved, (each) => [`  ${paint(nameOf(each))}`]),
    ...section(paint(dryRun ? 'Would stay:' : 'Stayed:', 'yellow'), stayed, (each) => [
      `  ${paint(nameOf(each))}`,
      `    ${paint(each.reason)}`,
    ]),
    `${counts.join(', ')}.${dryRun ? ' Nothing was changed.' : ''}`,
  ].join('\n');
}
