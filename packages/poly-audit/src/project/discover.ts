// Finds what there is to audit, by the names of files. It enters no link and no node_modules.
import { byText } from '@poly-lang/core';
import type { Finding } from '../finding.ts';
import type { Disk } from './disk.ts';
import { attempt } from './documents.ts';
import { below, nameOf, shownPath } from './paths.ts';

export interface Discovery {
  readonly lockfiles: string[];
  readonly flakes: string[];
  readonly workflows: string[];
  readonly dockerfiles: string[];
  readonly unread: { readonly path: string; readonly kind: string }[];
  /** Folders with a package.json, the excluded ones too, since one may be a workspace. */
  readonly manifestFolders: string[];
  /** Folders with a node_modules. */
  readonly moduleFolders: string[];
  /** Folders with a vendor/. */
  readonly vendorFolders: string[];
  readonly findings: Finding[];
}

/** In the order in which they overrule each other in one folder. */
export const LOCKFILE_NAMES = ['npm-shrinkwrap.json', 'package-lock.json', 'pnpm-lock.yaml', 'yarn.lock'];

const UNREAD_KINDS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    Bun: ['bun.lock', 'bun.lockb'],
    Deno: ['deno.lock'],
    'pnpm 2': ['shrinkwrap.yaml'],
    Cargo: ['Cargo.lock'],
    Go: ['go.sum', 'Gopkg.lock', 'glide.lock'],
    Python: ['poetry.lock', 'Pipfile.lock', 'uv.lock', 'pdm.lock', 'pylock.toml', 'requirements.txt'],
    conda: ['conda-lock.yml', 'pixi.lock'],
    Bundler: ['Gemfile.lock', 'gems.locked'],
    Composer: ['composer.lock'],
    NuGet: ['packages.lock.json', 'paket.lock'],
    Gradle: ['gradle.lockfile'],
    Swift: ['Package.resolved', 'Cartfile.resolved'],
    CocoaPods: ['Podfile.lock'],
    Dart: ['pubspec.lock'],
    Mix: ['mix.lock', 'rebar.lock'],
    Haskell: ['cabal.project.freeze', 'stack.yaml.lock'],
    Terraform: ['.terraform.lock.hcl'],
    Helm: ['Chart.lock'],
    Bazel: ['MODULE.bazel.lock'],
    Conan: ['conan.lock'],
    R: ['renv.lock'],
  }).flatMap(([kind, names]) => names.map((name) => [name, kind] as const)),
);

const NEVER_ENTERED = new Set(['.git', '.hg', '.svn', '.jj', '.poly', '.yarn', '.pnpm-store']);
const WORKFLOW = /(^|\/)(\.github\/workflows\/[^/]+|action)\.ya?ml$/;
const DOCKERFILE = /^((docker|container)file([._-].+)?|.+\.(docker|container)file)$/i;
const ABOUT_DOCKERFILES =
  /\.(dockerignore|md|txt|rst|html|json|ya?ml|[cm]?[jt]sx?|map|py|go|rs|rb|java|sh|svg|png|snap|vim)$/i;

/** `Dockerfile.go` builds a Go program, and `dockerfile.go` is one. */
const isDockerfile = (name: string): boolean =>
  DOCKERFILE.test(name) && !(/^Dockerfile\.[^.]+$/.test(name) ? /\.(dockerignore|md)$/ : ABOUT_DOCKERFILES).test(name);

function sortFile(path: string, found: Discovery): void {
  const name = nameOf(path);
  const kind = UNREAD_KINDS.get(name);
  if (LOCKFILE_NAMES.includes(name)) found.lockfiles.push(path);
  else if (name === 'flake.lock') found.flakes.push(path);
  else if (kind) found.unread.push({ path, kind });
  else if (WORKFLOW.test(path)) found.workflows.push(path);
  else if (isDockerfile(name)) found.dockerfiles.push(path);
}

export function discover(disk: Disk, isExcluded: (path: string) => boolean): Discovery {
  const found: Discovery = {
    lockfiles: [],
    flakes: [],
    workflows: [],
    dockerfiles: [],
    unread: [],
    manifestFolders: [],
    moduleFolders: [],
    vendorFolders: [],
    findings: [],
  };
  const folders = [''];
  for (const folder of folders) {
    const listing = attempt(() => disk.list(folder));
    if (!listing.ok) {
      found.findings.push({
        code: 'not-compared',
        path: shownPath(folder),
        message: `was not searched: ${listing.reason}`,
      });
      continue;
    }
    for (const entry of listing.value.sort((a, b) => byText(a.name, b.name))) {
      const { name } = entry;
      const path = below(folder, name);
      if (name === 'package.json') found.manifestFolders.push(folder);
      else if (entry.isDirectory() && name !== 'node_modules' && !NEVER_ENTERED.has(name)) folders.push(path);
      if (isExcluded(path)) continue;
      if (name === 'node_modules') found.moduleFolders.push(folder);
      else if (name === 'vendor' && entry.isDirectory()) found.vendorFolders.push(folder);
      else if (!entry.isDirectory() || LOCKFILE_NAMES.includes(name)) sortFile(path, found);
    }
  }
  return found;
}
