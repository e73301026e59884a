// Checks one pinned package: its archive against the pin, and each folder that it is installed in against the archive.
import { basename } from 'node:path';
import { Failure } from '@poly-lang/core';
import { type Packed, UNPACKED_BYTES_MAX } from '@poly-lang/pins/npm';
import { byPackage, isInModules, labelIn, manifestIn, scriptsIn, unpackArchive } from '../archives/contents.ts';
import { applyPatch } from '../archives/patch.ts';
import { pinnedPatch } from '../archives/patches.ts';
import type { Lookup } from '../archives/store.ts';
import type { Finding, Tally } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { nameOfBytes } from '../locks/hashes.ts';
import { bundlesOf } from '../locks/manifest.ts';
import { isFetchable, labelOf, type Pinned } from '../locks/model.ts';
import { checkAgainstArchive } from '../pins/archive.ts';
import type { Disk } from '../project/disk.ts';
import { orNothing, textOrNone } from '../project/documents.ts';
import { below } from '../project/paths.ts';
import { type Comparison, compareFolder, type Habits } from './compare.ts';
import type { Survey } from './survey.ts';
import { entriesBelow, hashOfTree } from './tree.ts';

export interface Bench {
  readonly disk: Disk;
  readonly lockfile: Lockfile;
  readonly found: Survey;
  readonly habits: Habits;
  readonly patchesOf: (pinned: Pinned) => string[];
  readonly tally: Tally;
}

/** What came of one folder. A bundled package's folder may have one from its own pin and one from its host's. */
export interface Outcome {
  readonly folder: string;
  readonly host?: string;
  readonly findings: readonly Finding[];
  readonly comparison?: Comparison;
  /** Paths in its node_modules that the archive holds and that are no package's. */
  readonly loose?: ReadonlyMap<string, Buffer>;
}

/** A folder dependency has no archive, so its copy is held to the folder: each file that was copied must be the same. */
function sourceFiles(disk: Disk, source: string, copies: readonly string[]): Packed | undefined {
  if (disk.locate(source).kind !== 'folder') return undefined;
  const paths = new Set(['package.json', ...copies.flatMap((copy) => [...entriesBelow(disk, copy).keys()])]);
  const files = [...paths].flatMap((path) => {
    const bytes = orNothing(() => disk.read(below(source, path), UNPACKED_BYTES_MAX));
    return bytes ? [{ path, bytes, executable: true }] : [];
  });
  return { files, links: [] };
}

function replacement(
  { disk, found, lockfile }: Bench,
  pinned: Pinned,
  folder: string,
  expected: string,
): Finding | undefined {
  const manifest = found.manifestAt(folder);
  if (manifest.version === undefined || labelIn(manifest) === expected) return undefined;
  const hash = hashOfTree(disk, [folder]);
  return {
    code: 'package-replaced',
    path: folder,
    ...lockfile.about(pinned),
    hash,
    message: `holds ${labelIn(manifest)}`,
  };
}

function compareWith(bench: Bench, pinned: Pinned, folder: string, versions: readonly Packed[]): Outcome[] {
  const { disk, lockfile, found, habits, tally } = bench;
  const [main, ...others] = versions.map(byPackage);
  const hostScripts = scriptsIn(versions[0]);
  return [...main].flatMap(([inner, part]): Outcome[] => {
    const [place, host] = inner === '' ? [folder, undefined] : [below(folder, inner), folder];
    const manifest = manifestIn(part);
    const scripts = host === undefined ? hostScripts : scriptsIn(part, manifest);
    const id = { package: textOrNone(manifest.name) ?? pinned.name, version: textOrNone(manifest.version) ?? '' };
    const about = (): Partial<Finding> => {
      const own = lockfile.about(pinned);
      return host === undefined ? own : { ...id, neededBy: [...(own.neededBy ?? []), labelOf(pinned)] };
    };
    if (host !== undefined && !found.folders.has(place)) {
      const isBundled = bundlesOf(found.manifestAt(folder));
      // Yarn Berry installs the lockfile's packages in place of the bundled ones.
      const isGone =
        isBundled && habits.manager !== 'yarn-berry' && !found.links.has(place) && manifest.name !== undefined;
      return isGone
        ? [
            {
              folder: place,
              host,
              findings: [{ code: 'package-missing', path: place, ...about(), message: 'is not installed' }],
            },
          ]
        : [];
    }
    if (scripts.length > 0) tally.installScripts.push({ ...id, scripts });
    let comparison = compareFolder(disk, place, part, habits);
    const isExact = comparison.differences.length + comparison.unverified.length === 0;
    if (isExact && 'name' in manifest && !habits.drops('package.json')) found.manifests.set(place, manifest);
    for (const other of comparison.differences.length > 0 ? others : []) {
      const again = compareFolder(disk, place, other.get(inner) ?? part, habits);
      if (again.differences.length < comparison.differences.length) comparison = again;
    }
    const { differences } = comparison;
    const replaced =
      host === undefined && differences.length > 1 && replacement(bench, pinned, place, labelIn(manifest));
    const mayBeScripts = scripts.length > 0 || hostScripts.length > 0;
    const findings = differences.map((difference): Finding => {
      const code = mayBeScripts && difference.code !== 'not-compared' ? 'script-output' : difference.code;
      return { ...difference, ...about(), code };
    });
    const loose = new Map(part.files.filter(isInModules).map(({ path, bytes }) => [below(place, path), bytes]));
    return [{ folder: place, host, findings: replaced ? [replaced] : findings, comparison, loose }];
  });
}

/** The files as they should be once patched, and as they are where the script that patches them was not run. */
function patchedVersions({ disk, lockfile, patchesOf, tally }: Bench, pinned: Pinned, packed: Packed): Packed[] {
  if (lockfile.lock.manager === 'pnpm' && pinned.patch) {
    const patch = pinnedPatch(disk, lockfile, pinned);
    if (Buffer.isBuffer(patch)) return [{ ...packed, files: applyPatch(packed.files, patch) }];
    tally.findings.push(patch);
    return [];
  }
  const paths = patchesOf(pinned);
  if (paths.length === 0) return [packed];
  for (const path of paths)
    tally.unverified.push({ path, reason: 'patch-package applies it, and no lockfile holds its hash' });
  const prefix = /^(node_modules\/(@[^/]+\/)?[^/]+\/)+/;
  const files = orNothing(() =>
    paths.reduce((before, path) => applyPatch(before, disk.read(path), prefix), packed.files),
  );
  return files ? [{ ...packed, files }, packed] : [packed];
}

function noteMissing({ lockfile, tally }: Bench, pinned: Pinned): string | undefined {
  const { source } = pinned;
  if (lockfile.lock.manager === 'yarn-berry')
    return 'Run `yarn install --immutable --mode=skip-build`, which fetches its zip.';
  if (isFetchable(pinned)) tally.missing.add(labelOf(pinned));
  else if ('url' in source && /^https?:\/\/[\w.:-]+\/[\w./@%+~-]*$/.test(source.url ?? ''))
    tally.missing.add(source.url ?? '');
  else return 'Put the tarball in a folder, and pass --tarballs DIR.';
  return undefined;
}

/** `entries` pin the same archive. With no `folders`, it checks only that. */
export async function checkPackage(
  bench: Bench,
  entries: readonly Pinned[],
  folders: readonly string[],
  { archive, rival }: Lookup,
): Promise<Outcome[]> {
  const { disk, lockfile, tally } = bench;
  const [pinned] = entries;
  const { source, hashes } = pinned;
  if (rival) {
    const message = `is pinned to other bytes than those of ${/\.\w+$/.test(rival.file) ? basename(rival.file) : 'its tarball'} in ${rival.where}`;
    tally.findings.push({
      ...lockfile.atEntry(pinned),
      code: 'archive-mismatch',
      hash: nameOfBytes(rival.bytes),
      message,
    });
  }
  const uncompared = (findingsAt: (folder: string) => Finding[]): Outcome[] => {
    const isListed = pinned.hasInstallScript && folders.length > 0;
    if (isListed) tally.installScripts.push({ package: pinned.name, version: pinned.version, scripts: [] });
    return folders.map((folder) => ({ folder, findings: findingsAt(folder) }));
  };
  const isCopy = source.kind === 'copy' && hashes.length === 0;
  try {
    const packed = isCopy
      ? sourceFiles(disk, source.path, folders)
      : archive && (await unpackArchive(lockfile, archive));
    if (!packed) {
      return uncompared((path) => {
        const replaced = source.kind === 'registry' && !rival && replacement(bench, pinned, path, labelOf(pinned));
        if (replaced) return [replaced];
        if (rival || isUnhashed(pinned)) return [];
        const message = 'was not compared: no archive with the pinned hash is at hand';
        return [{ code: 'archive-missing', path, ...lockfile.about(pinned), message, fix: noteMissing(bench, pinned) }];
      });
    }
    const manifest = manifestIn(packed);
    if (!isCopy) for (const entry of entries) checkAgainstArchive(lockfile, entry, manifest, tally);
    const scripts = folders.length === 0 ? scriptsIn(packed, manifest) : [];
    if (scripts.length > 0) tally.installScripts.push({ package: pinned.name, version: pinned.version, scripts });
    const versions = patchedVersions(bench, pinned, packed);
    return versions.length === 0
      ? uncompared(() => [])
      : folders.flatMap((folder) => compareWith(bench, pinned, folder, versions));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    tally.findings.push({
      ...lockfile.atEntry(pinned),
      code: 'archive-unreadable',
      message: `was not compared: ${error.message}`,
    });
    return uncompared(() => []);
  }
}

/** npm's hash of a repository is of a tarball that it packed on one machine, and that no cache keeps. */
export const isUnhashed = ({ source, hashes, locator }: Pinned): boolean =>
  hashes.length === 0 || (source.kind === 'git' && locator === undefined && !source.url.includes('/tar.gz/'));
