import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { list } from 'tar';
import { byBytes, filesUnder } from '../files.ts';

type Facts = Record<string, unknown>;

/** A name from someone else's archive must not reach the terminal as an escape sequence. */
const shown = (name: string): string => name.replace(/\p{C}/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);

const namesIn = (...lists: Iterable<string>[]): string[] =>
  [...new Set(lists.flatMap((names) => [...names]))].sort(byBytes);

function entriesOf(file: string): Map<string, Facts> {
  const entries = new Map<string, Facts>();
  list({
    file,
    sync: true,
    strict: true,
    onReadEntry(entry) {
      const { path, type, linkpath, mode, mtime, uid, gid, uname, gname } = entry;
      const copies = Number(entries.get(path)?.['number of copies'] ?? 0) + 1;
      const owner = [uid, gid, uname, gname].join();
      const facts: Facts = { type, link: linkpath, mode, time: mtime?.getTime(), owner, 'number of copies': copies };
      const hash = createHash('sha256');
      entries.set(path, facts);
      entry.on('data', (chunk) => hash.update(chunk));
      entry.on('end', () => {
        facts.content = hash.digest('hex');
      });
    },
  });
  return entries;
}

function archiveDifferences(given: string, rebuilt: string): string[] {
  const theirs = entriesOf(rebuilt);
  let ours: Map<string, Facts>;
  try {
    ours = entriesOf(given);
  } catch (error) {
    return [`cannot be read as an archive (${shown((error as Error).message)})`];
  }
  const differences = namesIn(ours.keys(), theirs.keys()).flatMap((path) => {
    const [a, b] = [ours.get(path), theirs.get(path)];
    if (!a || !b) return `${shown(path)} is ${a ? 'not' : 'only'} in the rebuild`;
    const changed = Object.keys(b).filter((fact) => a[fact] !== b[fact]);
    return changed.length > 0 ? `${shown(path)} differs in ${changed.join(', ')}` : [];
  });
  return differences.length > 0
    ? differences
    : ['holds the same files, but their order, headers or compression differ'];
}

function firstDifferentLine(given: Buffer, rebuilt: Buffer): number {
  const at = given.findIndex((byte, index) => byte !== rebuilt[index]);
  return given.toString('latin1', 0, at < 0 ? given.length : at).split('\n').length;
}

/** One line for each difference between a release and its rebuild. None means that every byte is the same. */
export function releaseDifferences(given: string, rebuilt: string): string[] {
  const [ours, theirs] = [filesUnder(given), filesUnder(rebuilt)];
  return namesIn(ours, theirs).flatMap((name) => {
    if (!theirs.includes(name)) return `${shown(name)} is not in the rebuild`;
    if (!ours.includes(name)) return `${name} is only in the rebuild`;
    const [a, b] = [readFileSync(join(given, name)), readFileSync(join(rebuilt, name))];
    if (a.equals(b)) return [];
    if (!name.endsWith('gz')) return `${name} differs from line ${firstDifferentLine(a, b)}`;
    return archiveDifferences(join(given, name), join(rebuilt, name)).map((line) => `${name}: ${line}`);
  });
}
