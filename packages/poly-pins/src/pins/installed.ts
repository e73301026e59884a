// Compares a checkout's node_modules, byte for byte, with the tarballs that its lockfile pins.
import { join, posix } from 'node:path';
import { Failure } from '@poly-lang/core';
import { entryAt, namesIn } from '../files/disk.ts';
import { type Fields, fieldsOrNone } from '../files/json.ts';
import { compareTree, type FilePin, type LinkPin, scanTree, type Tree } from '../files/tree.ts';
import { afterInstall } from '../npm/changes.ts';
import { entryFound, isInstalledPath, LOCKFILE, type Lockfile, pinOfEntry } from '../npm/lockfile.ts';
import { type Manifest, manifestOf } from '../npm/manifest.ts';
import { type PackagePin, specOf } from '../npm/names.ts';
import { wantedBy } from '../npm/ranges.ts';
import { type Shelf, unfetchedMessage } from '../npm/shelf.ts';
import { type PackedFile, unpackLeniently } from '../npm/tarball.ts';
import type { Problem } from '../problem.ts';

export interface Installation {
  readonly packages: number;
  readonly files: number;
  readonly problems: readonly Problem[];
  readonly unfetched: readonly PackagePin[];
}

/** What npm and the tools keep for themselves at the top of a node_modules. */
const SCRATCH = /^node_modules\/(\.package-lock\.json|\.cache|\.vite|\.vite-temp)$/;

const binsOf = (entry: Fields): [command: string, file: string][] =>
  Object.entries(fieldsOrNone(entry.bin)).map(([command, file]) => [command, posix.normalize(String(file))]);

/** The links that npm may make in `.bin`. Where packages share a command's name, one of them gets it. */
function commandLinks(lockfile: Lockfile): LinkPin[] {
  return [...lockfile].flatMap(([path, entry]) => {
    const [, modules, name] = /^(.*node_modules)\/(.+)$/.exec(path) ?? [];
    const owner = entry.link ? lockfile.get(String(entry.resolved)) : entry;
    if (modules === undefined || !owner) return [];
    return binsOf(owner).map(([command, file]) => ({ path: `${modules}/.bin/${command}`, link: `../${name}/${file}` }));
  });
}

/** The dependencies that the lockfile leaves out, which Node would seek above the checkout, or fills with another package. */
function checkDependencies(path: string, manifest: Manifest, lockfile: Lockfile): Problem[] {
  return manifest.dependencies.flatMap((dependency): Problem[] => {
    const { name, need } = dependency;
    const entry = entryFound(lockfile, path, name);
    const wanted = wantedBy(dependency);
    if (need !== 'required' || (entry && (!wanted.onRegistry || (entry.name ?? name) === wanted.name))) return [];
    const fault = entry ? `has ${entry.name ?? name} in place of` : 'leaves out';
    return [{ kind: 'record', path: LOCKFILE, message: `${fault} ${wanted.name}, which ${specOf(manifest)} needs` }];
  });
}

/** The folders in whose node_modules Poly's sources and build scripts look. git ignores those, so it checks none. */
function searchedFolders(root: string, projects: readonly string[]): string[] {
  const foldersIn = (folder: string): string[] =>
    namesIn(join(root, folder))
      .filter((name) => name !== 'node_modules' && entryAt(join(root, folder, name))?.isDirectory())
      .map((name) => posix.join(folder, name));
  const andBelow = (folder: string): string[] => [folder, ...foldersIn(folder).flatMap(andBelow)];
  const andAbove = (folder: string): string[] =>
    folder.split('/').map((_, at, names) => names.slice(0, at + 1).join('/'));
  const folders = projects.flatMap((project) => [...andAbove(project), ...andBelow(posix.join(project, 'src'))]);
  return [...new Set([...folders, ...andBelow('tools')])];
}

function pinsOfFiles(path: string, entry: Fields, files: readonly PackedFile[]): FilePin[] {
  const bins = new Set(binsOf(entry).map(([, file]) => file));
  return afterInstall(files, bins).map((file) => ({ ...file, path: `${path}/${file.path}` }));
}

function noteInstallScripts(problem: Problem, lockfile: Lockfile): Problem {
  const owner = /^(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//.exec(problem.path)?.[1];
  if (owner === undefined || !lockfile.get(owner)?.hasInstallScript) return problem;
  const note = 'its package has an install script, which `npm ci --ignore-scripts` does not run';
  return { ...problem, message: `${problem.message}; ${note}` };
}

export async function checkInstalled(root: string, lockfile: Lockfile, shelf: Shelf): Promise<Installation> {
  const pins: (FilePin | LinkPin)[] = [];
  const problems: Problem[] = [];
  const unfetched: PackagePin[] = [];
  const compared = new Set<string>();
  for (const [path, entry] of lockfile) {
    const pin = pinOfEntry(path, entry);
    if (entry.link) pins.push({ path, link: posix.relative(posix.dirname(`/${path}`), `/${entry.resolved}`) });
    if (!pin || entry.inBundle) continue;
    if (!entryAt(join(root, path))) {
      if (!entry.optional) problems.push({ kind: 'missing', path, message: 'is not installed' });
      continue;
    }
    const tarball = shelf.find(pin);
    if (!tarball) {
      unfetched.push(pin);
      problems.push({ kind: 'unchecked', path, message: `was not checked: ${unfetchedMessage(shelf, pin)}` });
      continue;
    }
    try {
      const files = await unpackLeniently(tarball);
      const manifest = manifestOf(files);
      if (specOf(manifest) !== specOf(pin)) throw new Failure(`it holds ${specOf(manifest)}`);
      problems.push(...checkDependencies(path, manifest, lockfile));
      for (const file of pinsOfFiles(path, entry, files)) pins.push(file);
      compared.add(path);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problems.push({
        kind: 'record',
        path: LOCKFILE,
        message: `pins a tarball for ${specOf(pin)}, but ${error.message}`,
      });
    }
  }

  // A package that could not be compared has been reported once; its files are not strays too.
  const isReported = (path: string): boolean => {
    const entry = lockfile.get(path);
    return !!entry && !entry.link && !entry.inBundle && !compared.has(path);
  };
  const projects = [...lockfile.keys()].filter((path) => !isInstalledPath(path));
  const scanProject = (project: string): Tree =>
    scanTree(root, posix.join(project, 'node_modules'), (path) => {
      return isReported(path) || SCRATCH.test(project === '' ? path : path.slice(project.length + 1));
    });
  const tree = new Map(searchedFolders(root, projects).flatMap((project) => [...scanProject(project)]));
  for (const path of compared) {
    // Nested in a package that was passed over.
    if (!tree.has(`${path}/package.json`))
      for (const [file, entry] of scanTree(root, path, isReported)) tree.set(file, entry);
  }
  for (const { path, link } of commandLinks(lockfile)) {
    const entry = tree.get(path);
    if (entry?.kind === 'link' && entry.target === link) tree.delete(path);
  }
  const differences = compareTree(root, pins, tree).map((problem) => noteInstallScripts(problem, lockfile));
  const files = pins.filter((pin) => 'sha256' in pin).length;
  return { packages: compared.size, files, problems: [...problems, ...differences], unfetched };
}
