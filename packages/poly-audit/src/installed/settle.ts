// Turns what came of each package into the one outcome of each folder, and reports it.
import { labelIn } from '../archives/contents.ts';
import { groupBy } from '../collections.ts';
import type { Finding } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { bundlesOf } from '../locks/manifest.ts';
import { labelOf, type Pinned } from '../locks/model.ts';
import { andAbove } from '../project/paths.ts';
import { type Bench, isUnhashed, type Outcome } from './package.ts';
import { strayFiles, unlistedPackage } from './strays.ts';
import { hashOfTree } from './tree.ts';

type Placed = ReadonlyMap<string, Pinned>;
type Settled = ReadonlyMap<string, Outcome>;

/** Yarn may put the lockfile's package where a bundled one goes, or one over the other. Each file must be of either. */
function settle(outcomes: readonly Outcome[], looksLikeOwn: () => boolean): Outcome {
  const bundled = outcomes.find(({ host }) => host !== undefined);
  const own = outcomes.find(({ host }) => host === undefined);
  if (!bundled || !own?.comparison || bundled.findings.length === 0) return bundled ?? outcomes[0];
  const hasOtherManifest = bundled.comparison?.differences.some(({ path }) => path === `${own.folder}/package.json`);
  const [chosen, other] = looksLikeOwn() && hasOtherManifest !== false ? [own, bundled] : [bundled, own];
  const faulty = new Set(other.comparison?.differences.map(({ path }) => path));
  const stands = ({ code, path, hash }: Finding): boolean =>
    hash === 'absent' || code.startsWith('package-') || faulty.has(path);
  return { ...chosen, findings: chosen.findings.filter(stands) };
}

export function unhashed({ about }: Lockfile, pinned: Pinned, path: string, hash: string): Finding {
  const why =
    pinned.source.kind === 'git'
      ? 'it comes from a repository'
      : pinned.conditional
        ? "Yarn writes none for a platform's package"
        : 'its entry has none';
  return { code: 'package-unhashed', path, ...about(pinned), hash, message: `has no hash to be held to: ${why}` };
}

function uncomparedAbove(settled: Settled, folder: string): string | undefined {
  const host = andAbove(folder)
    .slice(1)
    .find((above) => settled.has(above));
  return host !== undefined && !settled.get(host)?.comparison ? host : undefined;
}

export function settleFolders({ lockfile, found }: Bench, placed: Placed, outcomes: readonly Outcome[]): Settled {
  const settled = new Map(
    [...groupBy(outcomes, ({ folder }) => folder)].map(([folder, each]) => {
      const pinned = placed.get(folder);
      return [folder, settle(each, () => !!pinned && labelIn(found.manifestAt(folder)) === labelOf(pinned))];
    }),
  );
  // With no archive of its host, what may be a bundled package cannot be told from the lockfile's of that name.
  for (const folder of lockfile.lock.places ? [] : [...settled.keys()]) {
    const host = uncomparedAbove(settled, folder);
    if (host !== undefined && bundlesOf(found.manifestAt(host))) settled.delete(folder);
  }
  return settled;
}

export function reportFolders(
  { disk, lockfile, found, tally }: Bench,
  placed: Placed,
  settled: Settled,
  stubs: ReadonlySet<string>,
): void {
  const unsettled = [...found.folders].filter((folder) => !settled.has(folder) && !stubs.has(folder));
  const maybeBundled = groupBy(unsettled, (folder) => uncomparedAbove(settled, folder));
  for (const [folder, { findings, comparison, host }] of settled) {
    const pinned = host === undefined ? placed.get(folder) : undefined;
    for (const finding of findings) tally.findings.push(finding);
    tally.unverified.push(...(comparison?.unverified ?? []));
    if (pinned && isUnhashed(pinned) && !(comparison && (pinned.source.kind === 'copy' || pinned.hashes.length > 0))) {
      tally.findings.push(
        unhashed(lockfile, pinned, folder, hashOfTree(disk, [folder, ...(maybeBundled.get(folder) ?? [])])),
      );
    } else if (comparison) {
      tally.packagesCompared++;
      tally.filesCompared += comparison.files;
    }
  }
  for (const folder of maybeBundled.get(undefined) ?? []) tally.findings.push(...unlistedPackage(disk, found, folder));
}

/** An archive may hold files in its own node_modules, its .bin among them. */
export function reportStrays({ disk, found, tally }: Bench, settled: Settled): void {
  const packed = new Map([...settled.values()].flatMap(({ loose }) => [...(loose ?? [])]));
  for (const [path, isLink] of found.commands) {
    if (!isLink && packed.has(path) && strayFiles(disk, path, packed).length === 0) found.commands.delete(path);
  }
  for (const stray of found.strays) for (const finding of strayFiles(disk, stray, packed)) tally.findings.push(finding);
}
