import { type Fields, fieldsOrNone } from '@poly-lang/pins/files';
import { damaged, type Finding } from '../finding.ts';
import type { Manifests } from '../locks/model.ts';
import type { Disk } from './disk.ts';
import { attempt, jsonIn, textsIn } from './documents.ts';
import { globMatcher } from './glob.ts';
import { below, fromFolder, isWithin, nameOf, parentOf } from './paths.ts';
import { yamlOrNone } from './yaml.ts';

function matcherOf(patterns: readonly string[]): (path: string) => boolean {
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!')).map(globMatcher);
  const unwanted = patterns
    .filter((pattern) => pattern.startsWith('!'))
    .map((pattern) => globMatcher(pattern.slice(1)));
  // A wildcard matches no hidden folder, such as a build's output.
  const isSpelled = (name: string): boolean => !name.startsWith('.') || patterns.some((each) => each.includes(name));
  return (path) =>
    wanted.some((has) => has(path)) && !unwanted.some((has) => has(path)) && path.split('/').every(isSpelled);
}

/** The package.json beside a lockfile and those of its workspaces, from among `candidates`. */
export function manifestsOf(
  disk: Disk,
  lockfile: string,
  candidates: readonly string[],
  findings: Finding[],
): Manifests {
  const manifests = new Map<string, Fields>();
  const take = (folder: string): void => {
    const path = below(folder, 'package.json');
    const reading = attempt(() => jsonIn(disk, path));
    if (reading.ok) manifests.set(folder, reading.value);
    else if (disk.locate(path).kind !== 'absent') findings.push(damaged(path, reading.reason));
  };
  const takeMembers = (folder: string, declared: unknown): void => {
    const patterns = textsIn(declared);
    if (patterns.length === 0) return;
    const isMember = matcherOf(patterns);
    for (const candidate of candidates) {
      if (candidate === folder || manifests.has(candidate) || !isWithin(candidate, folder)) continue;
      if (isMember(fromFolder(folder, candidate))) take(candidate);
    }
  };
  const top = parentOf(lockfile);
  take(top);
  if (nameOf(lockfile) === 'pnpm-lock.yaml') {
    takeMembers(top, yamlOrNone(disk, below(top, 'pnpm-workspace.yaml')).packages);
    return manifests;
  }
  for (const [folder, { workspaces }] of manifests) {
    // Only Yarn Berry lets a workspace have workspaces.
    const mayDeclare = folder === top || disk.locate(below(top, '.yarnrc.yml')).kind === 'file';
    if (mayDeclare) takeMembers(folder, Array.isArray(workspaces) ? workspaces : fieldsOrNone(workspaces).packages);
  }
  return manifests;
}
