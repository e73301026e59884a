// Tells a package that is missing from one that the install left out, as --omit=dev or a filter of workspaces does.

import { groupBy } from '../collections.ts';
import type { Tally } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { everyPinned } from '../locks/graph.ts';
import { labelOf, type Pinned } from '../locks/model.ts';
import type { Disk } from '../project/disk.ts';
import type { Gap, Placement } from './placement.ts';
import { claimsOf } from './records.ts';

/** `isBundled` says whether a folder came in another package's archive. */
export function reportGaps(
  disk: Disk,
  lockfile: Lockfile,
  placement: Placement,
  isBundled: (folder: string) => boolean,
  tally: Tally,
): void {
  const { lock, about } = lockfile;
  const gaps = placement.gaps.filter(({ instead }) => instead === undefined || !isBundled(instead));
  if (gaps.length === 0) return;
  const claims = claimsOf(disk, lockfile);
  const projects = new Set(lock.projects.values());
  const metEdges = everyPinned(lock).flatMap(({ edges }) => edges.filter((edge) => placement.met.has(edge)));
  const dependents = groupBy(metEdges, ({ to }) => to);
  const isClaimed = ({ edge, path, instead }: Gap): boolean =>
    instead === undefined && claims(edge) && disk.locate(path).kind === 'absent';

  /** Left out as a whole: none of them is said to be installed, and those that are there are there for others. */
  const isLeftOut = (from: Pinned, kind: 'prod' | 'dev', ofKind: readonly Gap[]): boolean => {
    if (!projects.has(from) || (kind === 'prod' && (projects.size === 1 || lock.manager === 'yarn-classic')))
      return false;
    const isOnlyForThese = from.edges.some(
      (edge) =>
        edge.kind === kind &&
        placement.met.has(edge) &&
        edge.to?.source.kind !== 'link' &&
        dependents.get(edge.to)?.length === 1,
    );
    return !isOnlyForThese && !ofKind.some(isClaimed);
  };
  const reported = new Set<string>();
  const report = ({ to, path, instead }: Gap): void => {
    const other = instead === undefined ? undefined : placement.placed.get(instead);
    const key = `${path} ${labelOf(to)}`;
    if (reported.has(key)) return;
    reported.add(key);
    const message = other ? `is not what Node finds: that is ${labelOf(other)}` : 'is not installed';
    tally.findings.push({ code: other ? 'package-replaced' : 'package-missing', path, ...about(to), message });
  };
  for (const [from, own] of groupBy(gaps, (gap) => gap.from)) {
    for (const [kind, ofKind] of groupBy(own, ({ edge }) => edge.kind)) {
      if (kind === 'optional' || kind === 'peer') ofKind.filter(isClaimed).forEach(report);
      else if (!isLeftOut(from, kind, ofKind))
        ofKind.filter((gap) => !gap.edge.loose || projects.has(from) || isClaimed(gap)).forEach(report);
      else
        tally.notes.push(
          `The ${kind === 'dev' ? 'development ' : ''}dependencies of ${from.name} were left out of the install.`,
        );
    }
  }
}
