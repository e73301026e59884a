import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dirHash, filesUnder, sha256 } from '../files.ts';

export const TOOLCHAIN_PINS = 'pins/toolchain.json';

/** What a maintainer chooses. */
export interface PackageChoice {
  readonly name: string;
  readonly version: string;
  /** Left out, micromamba picks the newest build. */
  readonly build?: string | undefined;
  /** Whether its `files` go into the self-contained archive. */
  readonly shipped: boolean;
  /** For each folder of the tree, the paths in the package that are copied there. `{n}` stands for any number. */
  readonly take: Readonly<Record<string, readonly string[]>>;
}

export interface PackagePin extends PackageChoice {
  readonly build: string;
  readonly license: string;
  /** Of the conda archive. */
  readonly sha256: string;
  /** Path in the tree to SHA-256. */
  readonly files: Readonly<Record<string, string>>;
  /** Path in the tree to `dirHash`. */
  readonly folders?: Readonly<Record<string, string>>;
}

export interface ToolchainChoice {
  readonly channel: string;
  /** Conda's name for the system. */
  readonly platform: string;
  /** The dynamic loader's path in the tree. */
  readonly loader: string;
  readonly packages: readonly PackageChoice[];
}

export interface Toolchain extends ToolchainChoice {
  /** Nix's recursive hash of the tree. */
  readonly narHash: string;
  readonly packages: readonly PackagePin[];
}

export interface ToolchainPins {
  readonly format: 1;
  /** By Nix's name for the system. */
  readonly systems: Readonly<Record<string, Toolchain>>;
}

/** Modes follow from paths, so a tree survives a medium that loses them. */
export const runsAsProgram = (path: string, { loader }: ToolchainChoice): boolean =>
  path.startsWith('bin/') || path === loader;

/** One line for each way in which a tree is not what is pinned. */
export function treeDifferences(tree: string, { packages }: Toolchain): string[] {
  const differences: string[] = [];
  const pinned: string[] = [];
  for (const { name, version, files, folders = {} } of packages) {
    for (const [path, expected] of Object.entries({ ...files, ...folders })) {
      const found = join(tree, path);
      pinned.push(path);
      if (!existsSync(found)) differences.push(`${path} of ${name} ${version} is missing`);
      else if ((path in folders ? dirHash(found) : sha256(readFileSync(found))) !== expected) {
        differences.push(`${path} of ${name} ${version} is changed`);
      }
    }
  }
  const strays = filesUnder(tree).filter((path) => !pinned.some((known) => `${path}/`.startsWith(`${known}/`)));
  return [...differences, ...strays.map((path) => `${path} belongs to no pinned package`)];
}

export function assertTreeIsPinned(tree: string, toolchain: Toolchain): void {
  const differences = treeDifferences(tree, toolchain);
  if (differences.length === 0) return;
  throw new Error(`The toolchain in ${tree} is not what ${TOOLCHAIN_PINS} pins:\n  ${differences.join('\n  ')}`);
}
