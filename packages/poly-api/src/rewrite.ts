// Gives a file new text, and keeps all else: its encoding, byte-order mark, line ends, mode, owner and the links to it.
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from '@poly-lang/core';
import { decode } from '@poly-lang/project';

const CAUSES: Readonly<Record<string, string>> = {
  EACCES: 'permission is denied. Make it and its folder writable.',
  EROFS: 'it is on a read-only disk.',
  ENOSPC: 'the disk is full.',
};

/** CRLF if most of the old lines end so. */
export function withLineEndsOf(old: string, text: string): string {
  const count = (pattern: RegExp): number => old.match(pattern)?.length ?? 0;
  return count(/\r\n/g) > count(/(?<!\r)\n/g) ? text.replaceAll('\n', '\r\n') : text;
}

const ENCODERS: readonly ((text: string) => Buffer)[] = [
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(text, 'utf16le'),
  (text: string) => Buffer.from(text, 'utf16le').swap16(),
].flatMap((encode) => [encode, (text: string) => encode(`\ufeff${text}`)]);

function writeBeside(temporary: string, bytes: Buffer, { mode, uid, gid }: Stats): void {
  const descriptor = openSync(temporary, 'wx', 0o600);
  try {
    writeFileSync(descriptor, bytes);
    try {
      fchownSync(descriptor, uid, gid);
    } catch {
      // Only root may give a file away. For anyone else it becomes their own, as with an editor.
    }
    fchmodSync(descriptor, mode);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** All at once or not at all, and only if the file still holds `old`. */
export function rewrite(path: string, old: string, text: string): void {
  let temporary: string | undefined;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Failure('it is not a plain file. Use `poly fmt -` for a pipe.');
    const target = realpathSync(path);
    accessSync(target, constants.W_OK);
    // The encoding that gives back the file's own bytes is the one that it has.
    const current = readFileSync(target);
    const bytes = ENCODERS.find((encode) => encode(old).equals(current))?.(text);
    if (!bytes) throw new Failure('it changed while it was being formatted. Run `poly fmt` again.');
    const { problem } = decode(bytes);
    if (problem) throw new Failure(`once formatted, ${problem.message}.`);
    temporary = join(dirname(target), `.poly-fmt-${crypto.randomUUID()}`);
    writeBeside(temporary, bytes, stats);
    renameSync(temporary, target);
  } catch (error) {
    if (temporary) rmSync(temporary, { force: true });
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Failure(CAUSES[code] ?? message);
  }
}
