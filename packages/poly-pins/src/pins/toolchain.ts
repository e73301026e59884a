// Checks the compiler's runtime and libraries where they are at hand: fetched for a build, or shipped in the archive.

import { join, relative } from 'node:path';
import { showCount } from '@poly-lang/core';
import { sha256Of, sha256OfFile, targetOf } from '../files/disk.ts';
import { fieldsAt, flagAt, formatOne, listAt, pathAt, readJson, sha256At, textAt } from '../files/json.ts';
import { narHashOf } from '../files/nar.ts';
import { byBytes } from '../files/paths.ts';
import { compareTree, type FilePin, scanTree, type Tree } from '../files/tree.ts';
import { damaged, type Problem } from '../problem.ts';
import type { PartResult, Subject } from './part.ts';
import { checkAgainstRelease } from './release-record.ts';

export const TOOLCHAIN_PINS = 'pins/toolchain.json';

type HashPin = Omit<FilePin, 'executable'>;

interface ToolchainPackage {
  readonly shipped: boolean;
  readonly files: readonly HashPin[];
  /** Each hashed as the output of `sha256sum` for its files. */
  readonly folders: readonly HashPin[];
}

interface Toolchain {
  readonly loader: string;
  readonly narHash: string;
  readonly packages: readonly ToolchainPackage[];
}

function hashesAt(value: unknown, where: string): HashPin[] {
  return Object.entries(fieldsAt(value, where)).map(([path, sha256]) => ({
    path: pathAt(path, `${where}["${path}"]`),
    sha256: sha256At(sha256, `${where}["${path}"]`),
  }));
}

function packageAt(value: unknown, where: string): ToolchainPackage {
  const { sha256, shipped, files, folders = {} } = fieldsAt(value, where);
  sha256At(sha256, `${where}.sha256`);
  return {
    shipped: flagAt(shipped, `${where}.shipped`),
    files: hashesAt(files, `${where}.files`),
    folders: hashesAt(folders, `${where}.folders`),
  };
}

function toolchainsOf(json: unknown): Map<string, Toolchain> {
  const systems = Object.entries(fieldsAt(formatOne(json).systems, 'systems')).map(([system, value]) => {
    const { loader, narHash, packages } = fieldsAt(value, system);
    const toolchain = {
      loader: pathAt(loader, `${system}.loader`),
      narHash: textAt(narHash, `${system}.narHash`, /^sha256-[A-Za-z0-9+/]{43}=$/, 'a SHA-256, as in sha256-…='),
      packages: listAt(packages, `${system}.packages`, packageAt),
    };
    return [system, toolchain] as const;
  });
  return new Map(systems);
}

/** Modes are not pinned, as the fetch sets them from the paths. */
function compareContents(folder: string, pins: readonly HashPin[], tree: Tree): Problem[] {
  const filePins = pins.map((pin) => ({ ...pin, executable: false }));
  return compareTree(folder, filePins, tree).filter(({ kind }) => kind !== 'executable');
}

function checkFetched(folder: string, { loader, narHash, packages }: Toolchain): Problem[] {
  const tree = scanTree(folder, '');
  const problems: Problem[] = [];
  for (const { path, sha256 } of packages.flatMap(({ folders }) => folders)) {
    const files = [...tree].flatMap(([file, { kind }]) =>
      kind === 'file' && file.startsWith(`${path}/`) ? [file] : [],
    );
    const lines = files
      .sort(byBytes)
      .map((file) => `${sha256OfFile(join(folder, file))}  ${file.slice(path.length + 1)}\n`);
    if (sha256Of(lines.join('')) !== sha256) problems.push({ kind: 'changed', path, message: 'differs from its pin' });
    for (const file of files) tree.delete(file);
  }
  const pins = packages.flatMap(({ files }) => files);
  problems.push(...compareContents(folder, pins, tree));
  if (problems.length === 0 && narHashOf(folder, (path) => path.startsWith('bin/') || path === loader) !== narHash) {
    problems.push({ kind: 'record', path: '.', message: `is not the tree that narHash in ${TOOLCHAIN_PINS} names` });
  }
  return problems;
}

function checkInRelease(root: string, toolchain: Toolchain | undefined): PartResult {
  const problems = checkAgainstRelease(root, [TOOLCHAIN_PINS]);
  if (!toolchain || !targetOf(join(root, 'runtime'))) {
    return { summary: 'it built this release, and is not in it', problems, absent: true };
  }
  const pins = toolchain.packages
    .flatMap(({ shipped, files }) => (shipped ? files : []))
    .map(({ path, sha256 }) => ({ path: `runtime/${path}`, sha256 }));
  const tree = new Map(pins.flatMap(({ path }) => [...scanTree(root, path)]));
  return {
    summary: `only the ${showCount(pins.length, 'file')} in runtime/ were checked; the build tools are not in a release`,
    problems: [...problems, ...compareContents(root, pins, tree)],
    absent: true,
  };
}

export function nixSystem(): string {
  const cpus: Readonly<Record<string, string>> = { x64: 'x86_64', arm64: 'aarch64' };
  return `${cpus[process.arch] ?? process.arch}-${process.platform}`;
}

export function checkToolchain({ root, inRelease, inputFolders }: Subject): PartResult {
  const toolchains = readJson(join(root, TOOLCHAIN_PINS), toolchainsOf);
  if (!toolchains.ok) return { summary: 'no record of it', problems: [damaged(TOOLCHAIN_PINS, toolchains.reason)] };
  const toolchain = toolchains.value.get(nixSystem());
  if (inRelease) return checkInRelease(root, toolchain);
  if (!toolchain) return { summary: `none is pinned for ${nixSystem()}`, problems: [], absent: true };

  const folder = inputFolders
    .map((inputs) => join(inputs, 'poly-toolchain'))
    .find((path) => targetOf(path)?.isDirectory());
  if (folder === undefined) {
    return {
      summary: 'not fetched; only a release is built with it. `npm run nix` fetches it',
      problems: [],
      absent: true,
    };
  }
  const shown = (path: string): string => relative(root, join(folder, path));
  return {
    summary: `${showCount(toolchain.packages.length, 'package')} in ${shown('')}`,
    problems: checkFetched(folder, toolchain).map((problem) => ({ ...problem, path: shown(problem.path) })),
  };
}
