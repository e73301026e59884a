// Moves npm packages in the manifests, in the lockfile and in every engine that holds them: in all, or in none.
import { readFileSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { addEngine, additionText, type Engine, readEngines, syncVendor } from '@poly-lang/pins';
import {
  DEPENDENCY_LISTS,
  isInstalledPath,
  LOCKFILE,
  type Lockfile,
  type PackageId,
  type PackagePin,
  pinsOf,
  readLockfile,
  recordPath,
  specOf,
  VERSION,
} from '@poly-lang/pins/moving';
import { jsonText, readJson } from '../files.ts';
import { attempt, run } from '../programs.ts';
import { lockfileDifference } from './difference.ts';

type Manifest = Partial<Record<(typeof DEPENDENCY_LISTS)[number], Record<string, string>>>;

const INSTALL = ['install', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'];

export function lockfileNow(): Lockfile {
  const lockfile = readLockfile('.');
  if (!lockfile.ok) throw new Error(`${LOCKFILE} cannot be used: ${lockfile.reason}. Restore it from git.`);
  return lockfile.value;
}

function setVersion(file: string, { name, version }: PackageId): void {
  const manifest = readJson<Manifest>(file);
  const lists = DEPENDENCY_LISTS.map((list) => manifest[list] ?? {}).filter((list) => Object.hasOwn(list, name));
  for (const list of lists) list[name] = version;
  if (lists.length > 0) writeFileSync(file, jsonText(manifest));
}

function relock(targets: readonly PackageId[], manifests: readonly string[]): void {
  for (const file of manifests) for (const target of targets) setVersion(file, target);
  // Asked for at the root for a moment. Only so can npm be told an indirect dependency's version, and it keeps
  // a workspace's package at the top of node_modules, where the tools look for it.
  const rootManifest = readFileSync('package.json');
  run('npm', [...INSTALL, '--save-dev', '--save-exact', ...targets.map(specOf)]);
  writeFileSync('package.json', rootManifest);
  run('npm', INSTALL);
  const locked = pinsOf(lockfileNow()).map(specOf);
  const refused = targets.map(specOf).find((spec) => !locked.includes(spec));
  if (refused) throw new Error(`No package that depends on it accepts ${refused}. Move those first.`);
}

async function followLockfile(
  engine: Engine,
  locked: readonly PackagePin[],
  targets: readonly PackageId[],
): Promise<string[]> {
  const { packages } = engine.record;
  if (packages.every((pinned) => locked.some(({ integrity }) => integrity === pinned.integrity))) return [];
  const direct = packages.filter((pinned) => pinned.direct);
  const operands = direct.map((pinned) => specOf(targets.find(({ name }) => name === pinned.name) ?? pinned));
  return [additionText(await addEngine('.', operands, { name: engine.name, refresh: true }))];
}

export async function movePackages(targets: readonly PackageId[]): Promise<string> {
  const inexact = targets.find(({ version }) => !VERSION.test(version));
  if (inexact) throw new Error(`${specOf(inexact)} is not an exact version, as ${inexact.name}@1.2.3 is.`);
  const before = lockfileNow();
  const engines = readEngines('.');
  const manifests = [...before.keys()].flatMap((path) =>
    isInstalledPath(path) ? [] : [posix.join(path, 'package.json')],
  );
  const files = [...manifests, LOCKFILE, ...engines.map(({ name }) => recordPath(name))];
  const saved = new Map(files.map((file) => [file, readFileSync(file)]));
  try {
    relock(targets, manifests);
    const after = lockfileNow();
    const ofEngines: string[] = [];
    for (const engine of engines) ofEngines.push(...(await followLockfile(engine, pinsOf(after), targets)));
    const changed = [...saved].flatMap(([file, bytes]) => (readFileSync(file).equals(bytes) ? [] : [file]));
    if (changed.length === 0) return `Pinned already: ${targets.map(specOf).join(', ')}`;
    const shownWithEngines = [...engines, ...readEngines('.')].flatMap(({ record }) => record.packages);
    return [
      ...(await lockfileDifference(before, after, shownWithEngines)),
      ...ofEngines,
      `Run \`npm test\`, then commit ${changed.join(' ')}`,
    ].join('\n\n');
  } catch (error) {
    for (const [file, bytes] of saved) writeFileSync(file, bytes);
    const reinstalled = attempt('npm', INSTALL).ok && (await syncVendor('.').then(Boolean, () => false));
    throw new Error(`${(error as Error).message}\nEvery pin is as it was.${reinstalled ? '' : ' Run `npm ci`.'}`);
  }
}
