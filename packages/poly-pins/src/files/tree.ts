// Compares a folder with the list of what it should hold. It follows no symlink and opens only regular files.

import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@poly-lang/core';
import type { Problem } from '../problem.ts';
import { entryAt, sha256OfFile } from './disk.ts';
import { fieldsAt, flagAt, pathAt, sha256At } from './json.ts';
import { byPath } from './paths.ts';

export interface FilePin {
  readonly path: string;
  readonly sha256: string;
  readonly executable: boolean;
}

export interface LinkPin {
  readonly path: string;
  readonly link: string;
}

export type Entry =
  | { readonly kind: 'file'; readonly mode: number }
  | { readonly kind: 'link'; readonly target: string }
  | { readonly kind: 'special' }
  | { readonly kind: 'unreadable'; readonly reason: string };

export type Tree = Map<string, Entry>;

export function filePinAt(value: unknown, where: string): FilePin {
  const { path, sha256, executable } = fieldsAt(value, where);
  return {
    path: pathAt(path, `${where}.path`),
    sha256: sha256At(sha256, `${where}.sha256`),
    executable: flagAt(executable, `${where}.executable`),
  };
}

/** All but the folders at and below `root/start`, by their paths from `root`. An empty `start` is `root` itself. */
export function scanTree(root: string, start: string, skip: (path: string) => boolean = () => false): Tree {
  const tree: Tree = new Map();
  const pending = start === '' || entryAt(join(root, start)) ? [start] : [];
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const place = `${root}/${path}`;
    try {
      const stats = lstatSync(place);
      if (stats.isFile()) tree.set(path, { kind: 'file', mode: stats.mode });
      else if (stats.isSymbolicLink()) tree.set(path, { kind: 'link', target: readlinkSync(place) });
      else if (!stats.isDirectory()) tree.set(path, { kind: 'special' });
      else {
        for (const name of readdirSync(place)) {
          const child = path === '' ? name : `${path}/${name}`;
          if (!skip(child)) pending.push(child);
        }
      }
    } catch (error) {
      tree.set(path, { kind: 'unreadable', reason: messageOf(error) });
    }
  }
  return tree;
}

/** A umask may take the bit from group and others, never from the owner. Windows has no such bit. */
function modeFits(mode: number, executable: boolean): boolean {
  return process.platform === 'win32' || (executable ? (mode & 0o100) !== 0 : (mode & 0o111) === 0);
}

function compareEntry(root: string, pin: FilePin | LinkPin, entry: Entry): Problem[] {
  const { path } = pin;
  if (entry.kind === 'unreadable') return [{ kind: 'unchecked', path, message: `cannot be read: ${entry.reason}` }];
  if (entry.kind === 'link') {
    if ('link' in pin && pin.link === entry.target) return [];
    return [{ kind: 'symlink', path, message: `is a symlink to ${entry.target}` }];
  }
  if ('link' in pin) return [{ kind: 'changed', path, message: `should be a symlink to ${pin.link}` }];
  if (entry.kind === 'special') return [{ kind: 'changed', path, message: 'is not a regular file' }];

  const problems: Problem[] = [];
  try {
    if (sha256OfFile(join(root, path)) !== pin.sha256) {
      problems.push({ kind: 'changed', path, message: 'differs from its pin' });
    }
  } catch (error) {
    problems.push({ kind: 'unchecked', path, message: `cannot be read: ${messageOf(error)}` });
  }
  if (!modeFits(entry.mode, pin.executable)) {
    const message = pin.executable ? 'has lost its executable bit' : 'has become executable';
    problems.push({ kind: 'executable', path, message });
  }
  return problems;
}

/** The symlink or unreadable folder that stands where a folder above `path` should be. */
function obstacleAbove(path: string, tree: Tree): string | undefined {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
    const kind = tree.get(path.slice(0, end))?.kind;
    if (kind === 'link' || kind === 'unreadable') return path.slice(0, end);
  }
  return undefined;
}

/** Takes from `absent` the pin of a file with the same bytes as the stray one at `path`. */
function takeOriginal(root: string, path: string, absent: Map<string, string[]>): string | undefined {
  if (absent.size === 0) return undefined;
  try {
    const originals = absent.get(sha256OfFile(join(root, path))) ?? [];
    const name = path.slice(path.lastIndexOf('/'));
    const sameName = originals.findIndex((original) => original.endsWith(name));
    return originals.splice(Math.max(sameName, 0), 1)[0];
  } catch {
    // It is reported as added, whatever it holds.
    return undefined;
  }
}

export function compareTree(root: string, pins: readonly (FilePin | LinkPin)[], tree: Tree): Problem[] {
  const problems: Problem[] = [];
  const strays = new Map(tree);
  const obstacles = new Set<string>();
  const absent = new Map<string, string[]>();
  for (const pin of pins) {
    const entry = tree.get(pin.path);
    strays.delete(pin.path);
    if (entry) {
      problems.push(...compareEntry(root, pin, entry));
      continue;
    }
    const obstacle = obstacleAbove(pin.path, tree);
    const content = 'link' in pin ? '' : pin.sha256;
    if (obstacle !== undefined) obstacles.add(obstacle);
    else if (!absent.get(content)?.push(pin.path)) absent.set(content, [pin.path]);
  }
  for (const [path, entry] of strays) {
    const original = entry.kind === 'file' ? takeOriginal(root, path, absent) : undefined;
    if (original !== undefined) problems.push({ kind: 'renamed', path: original, message: `is now ${path}` });
    else if (entry.kind === 'link')
      problems.push({ kind: 'symlink', path, message: `is a symlink to ${entry.target}` });
    else if (entry.kind === 'unreadable' && obstacles.has(path)) {
      problems.push({ kind: 'unchecked', path, message: `cannot be read: ${entry.reason}` });
    } else problems.push({ kind: 'added', path, message: 'has no pin' });
  }
  for (const path of [...absent.values()].flat()) problems.push({ kind: 'missing', path, message: 'is missing' });
  return problems.sort(byPath);
}
