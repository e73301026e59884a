// Reads every pin in a folder. The audit and the SBOM both start here.
import { Failure, UsageError } from '@poly-lang/core';
import { targetOf } from '@poly-lang/pins/files';
import { damaged, type Finding } from './finding.ts';
import { chainsIn } from './locks/graph.ts';
import { integrityOf } from './locks/hashes.ts';
import type { Lock, Manifests, Pinned } from './locks/model.ts';
import { readLock } from './locks/read.ts';
import { CONFIG_FILE, type Config, NO_CONFIG, readConfig } from './policy/config.ts';
import { type Discovery, discover } from './project/discover.ts';
import { type Disk, openDisk } from './project/disk.ts';
import { attempt, textIn } from './project/documents.ts';
import { below, nameOf, parentOf } from './project/paths.ts';
import { type Settings, settingsAt } from './project/settings.ts';
import { manifestsOf } from './project/workspaces.ts';
import { readDockerfile } from './references/dockerfile.ts';
import { readFlakeLock } from './references/flake.ts';
import type { Reference } from './references/reference.ts';
import { readWorkflow } from './references/workflow.ts';
import { type Vendor, vendorsIn } from './vendor.ts';

export interface Lockfile {
  readonly path: string;
  readonly folder: string;
  readonly lock: Lock;
  readonly manifests: Manifests;
  readonly settings: Settings;
  /** The fields of a finding that say which package it is about. */
  readonly about: (pinned: Pinned) => Pick<Finding, 'package' | 'version' | 'neededBy'>;
  /** The same for a finding about its entry, with the place in the lockfile and the pinned hash. */
  readonly atEntry: (pinned: Pinned) => Omit<Finding, 'code' | 'message'>;
}

export interface ReferenceFile {
  readonly path: string;
  readonly kind: string;
  readonly references: readonly Reference[];
}

export interface Inventory {
  readonly disk: Disk;
  readonly config: Config;
  readonly found: Discovery;
  readonly lockfiles: readonly Lockfile[];
  readonly referenceFiles: readonly ReferenceFile[];
  readonly vendors: readonly Vendor[];
  /** About what could not be read. */
  readonly findings: readonly Finding[];
}

/** The first line on which each key opens an entry, in JSON, YAML or Yarn's format. */
function linesOfKeys(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  for (const [at, line] of text.split('\n').entries()) {
    const key = /^\s*["']?(.*?)["']?:(?: \{)?$/.exec(line)?.[1];
    for (const each of key === undefined ? [] : [key, key.replace(/("?, .*|\(.*)/, '')]) {
      if (!lines.has(each)) lines.set(each, at + 1);
    }
  }
  return lines;
}

export function lockfileOf(disk: Disk, path: string, text: string, lock: Lock, manifests: Manifests): Lockfile {
  const folder = parentOf(path);
  const chainOf = chainsIn(lock);
  let lines: Map<string, number> | undefined;
  const about: Lockfile['about'] = (pinned) => ({
    package: pinned.name,
    version: pinned.version,
    neededBy: chainOf(pinned),
  });
  const atEntry: Lockfile['atEntry'] = (pinned) => {
    lines ??= linesOfKeys(text);
    const [hash] = pinned.hashes;
    return {
      ...about(pinned),
      path,
      line: lines.get(pinned.key) ?? lines.get(pinned.name),
      hash: hash && integrityOf(hash),
    };
  };
  return { path, folder, lock, manifests, settings: settingsAt(disk, folder), about, atEntry };
}

export async function takeInventory(folder: string, today: string): Promise<Inventory> {
  const stats = targetOf(folder);
  if (!stats) throw new UsageError(`There is no folder ${folder}.`);
  if (!stats.isDirectory()) throw new UsageError(`${folder} is a file. Name the folder that holds it.`);
  const disk = openDisk(folder);
  const reading = attempt(() => readConfig(disk, today));
  const config = reading.ok ? reading.value : NO_CONFIG;
  const found = discover(disk, config.isExcluded);
  const findings = [...found.findings];
  if (!reading.ok)
    findings.push({ ...damaged(CONFIG_FILE, reading.reason), fix: 'Correct it; `poly docs audit` gives its form.' });

  const lockfiles: Lockfile[] = [];
  for (const path of found.lockfiles) {
    try {
      const text = textIn(disk, path);
      const manifests = manifestsOf(disk, path, found.manifestFolders, findings);
      const hasPnpmfile = disk.locate(below(parentOf(path), '.pnpmfile.cjs')).kind === 'file';
      const lock = await readLock(nameOf(path), text, { folder: parentOf(path), manifests, hasPnpmfile });
      lockfiles.push(lockfileOf(disk, path, text, lock, manifests));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      findings.push(damaged(path, error.message));
    }
  }
  const readAll = (paths: readonly string[], kind: string, read: (text: string) => Reference[]): ReferenceFile[] =>
    paths.flatMap((path) => {
      const references = attempt(() => read(textIn(disk, path)));
      if (!references.ok) findings.push(damaged(path, references.reason));
      return references.ok ? [{ path, kind, references: references.value }] : [];
    });
  const referenceFiles = [
    ...readAll(found.flakes, 'Nix flake lockfile', readFlakeLock),
    ...readAll(found.workflows, 'GitHub workflow', readWorkflow),
    ...readAll(found.dockerfiles, 'Dockerfile', readDockerfile),
  ];
  const vendors = await vendorsIn(disk, found.vendorFolders, findings);
  return { disk, config, found, lockfiles, referenceFiles, vendors, findings };
}
