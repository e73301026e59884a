// Compares one folder with the files that it should hold. Only what its package manager itself does is allowed.

import { asNpmignore, type Packed, type PackedFile, withUnixShebang } from '@poly-lang/pins/npm';
import { isInModules, manifestIn } from '../archives/contents.ts';
import type { Code } from '../codes.ts';
import type { Unverified } from '../finding.ts';
import type { Manager } from '../locks/model.ts';
import type { Disk } from '../project/disk.ts';
import { attempt, jsonIn, orNothing } from '../project/documents.ts';
import { andAbove, below, isWithin, nameOf, parentOf, resolveIn } from '../project/paths.ts';
import { binsOf } from './commands.ts';
import { isRewriteOf } from './rewritten.ts';
import { GENERATED, PNPM_MARKER } from './survey.ts';
import { compareFile, entriesBelow, hashOfEntry } from './tree.ts';

export interface Difference {
  readonly code: Code;
  readonly path: string;
  readonly hash?: string;
  readonly message: string;
}

export interface Comparison {
  readonly differences: readonly Difference[];
  readonly unverified: readonly Unverified[];
  readonly files: number;
}

export interface Habits {
  readonly manager: Manager;
  /** Whether the install is npm 6's. */
  readonly rewritesManifests: boolean;
  /** Whether a file of an archive may be absent. */
  readonly drops: (path: string) => boolean;
}

export function compareFolder(disk: Disk, folder: string, packed: Packed, habits: Habits): Comparison {
  const differences: Difference[] = [];
  const unverified: Unverified[] = [];
  const entries = entriesBelow(disk, folder);
  const expected = new Map<string, PackedFile>();
  for (const file of packed.files) if (!isInModules(file)) expected.set(file.path, file);
  const links = new Map(packed.links.map((link) => [link.path, link]));
  const filesIn = (inner: string): string[] => [...expected.keys()].filter((path) => isWithin(path, inner));
  let bins: Set<string> | undefined;
  const isBin = (path: string): boolean => {
    bins ??= new Set(binsOf(manifestIn(packed), filesIn).map(([, file]) => file));
    return bins.has(path);
  };
  const gitignoreFor = (path: string): PackedFile | undefined =>
    habits.manager === 'npm' && nameOf(path) === '.npmignore'
      ? expected.get(below(parentOf(path), '.gitignore'))
      : undefined;
  const hardLinkedTo = (path: string): PackedFile | undefined => {
    const link = links.get(path);
    return link?.hard ? expected.get(link.target) : undefined;
  };
  const isMarker = (path: string): boolean =>
    habits.manager === 'pnpm' ? PNPM_MARKER.test(path) : path === '.ready' && folder.includes('/unplugged/');

  function judgeFile(path: string, file: PackedFile): Omit<Difference, 'path'> | undefined {
    const place = below(folder, path);
    const reading = attempt(() => compareFile(disk.absolute(place), file.bytes));
    if (!reading.ok) return { code: 'not-compared', message: `was not compared: ${reading.reason}` };
    const is = (bytes: Buffer | undefined): boolean =>
      !!bytes && !!orNothing(() => compareFile(disk.absolute(place), bytes).same);
    if (!reading.value.same && !is(isBin(path) ? withUnixShebang(file.bytes) : gitignoreFor(path)?.bytes)) {
      const installed =
        habits.rewritesManifests && path === 'package.json' ? orNothing(() => jsonIn(disk, place)) : undefined;
      if (!installed || !isRewriteOf(installed, manifestIn(packed), filesIn))
        return { code: 'file-changed', message: 'differs from the archive' };
      unverified.push({
        path: place,
        reason: 'npm 6 rewrites it; only the fields that decide what runs were compared',
      });
    }
    const isGained = reading.value.executable && !file.executable && !isBin(path);
    return isGained ? { code: 'file-executable', message: 'has been made executable' } : undefined;
  }

  function judgeLink(path: string): Omit<Difference, 'path'> | undefined {
    const target = orNothing(() => disk.linkTarget(below(folder, path))) ?? '';
    const kept = habits.manager.startsWith('yarn') ? links.get(path) : undefined;
    const isKept = kept && !kept.hard && resolveIn(parentOf(path), kept.target) === resolveIn(parentOf(path), target);
    return isKept ? undefined : { code: 'file-link', message: `is a link to ${target}` };
  }

  entries.forEach((kind, path) => {
    const file = expected.get(path) ?? gitignoreFor(path) ?? hardLinkedTo(path);
    let fault: Omit<Difference, 'path'> | undefined;
    if (kind === 'unreadable') fault = { code: 'not-compared', message: 'is a folder that cannot be read' };
    else if (kind === 'link') fault = judgeLink(path);
    else if (file)
      fault = kind === 'file' ? judgeFile(path, file) : { code: 'file-changed', message: 'is not a regular file' };
    else if (kind === 'file' && isMarker(path)) unverified.push({ path: below(folder, path), reason: GENERATED });
    else fault = { code: 'file-added', message: 'is not in the archive' };
    if (!fault) return;
    const place = path === '' ? folder : below(folder, path);
    differences.push({ ...fault, path: place, hash: hashOfEntry(disk, place, kind) });
  });
  for (const path of expected.keys()) {
    if (entries.has(path) || habits.drops(path) || (habits.manager === 'npm' && entries.has(asNpmignore(path))))
      continue;
    // What stands in the place of a folder above it has been reported.
    const isBehindAnother = andAbove(path).some((above) => entries.has(above));
    if (!isBehindAnother)
      differences.push({ code: 'file-missing', path: below(folder, path), hash: 'absent', message: 'is missing' });
  }
  return { differences, unverified, files: expected.size };
}
