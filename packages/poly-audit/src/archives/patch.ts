// Applies a git-style patch to an archive's files in memory, as pnpm and patch-package do on disk. A library's
// applier would have its own tolerance for offsets and white space, and this must have theirs.
import { Failure } from '@poly-lang/core';
import type { PackedFile } from '@poly-lang/pins/npm';

interface Hunk {
  readonly start: number;
  readonly lines: string[];
}

interface FilePatch {
  from?: string;
  to?: string;
  executable?: boolean;
  readonly hunks: Hunk[];
}

/** How far from its stated line a hunk may be found. */
const OFFSET_MAX = 20;

/** Latin-1 keeps every byte, whatever the encoding. */
const linesOf = (bytes: Buffer): string[] => bytes.toString('latin1').split('\n');

function pathIn(written: string, prefix: RegExp): string | undefined {
  const bare = written.replace(/(\t.*|\r)$/s, '').replace(/^"(.*)"$/, '$1');
  const unescaped = bare.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(parseInt(octal, 8)));
  return bare === '/dev/null' ? undefined : Buffer.from(unescaped, 'latin1').toString().replace(prefix, '');
}

function parse(patch: Buffer): FilePatch[] {
  const patches: FilePatch[] = [];
  const lines = linesOf(patch);
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    const names = /^diff --git ("?a\/.*?) ("?b\/.*)$/s.exec(line);
    if (names) patches.push({ from: pathIn(names[1], /^a\//), to: pathIn(names[2], /^b\//), hunks: [] });
    else if (line.startsWith('--- ') && patches.at(-1)?.hunks.length !== 0) patches.push({ hunks: [] });
    const current = patches.at(-1);
    if (!current) continue;
    const range = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    if (line.startsWith('--- ')) current.from = pathIn(line.slice(4), /^a\//);
    else if (line.startsWith('+++ ')) current.to = pathIn(line.slice(4), /^b\//);
    else if (line.startsWith('deleted file mode')) current.to = undefined;
    else if (/^new (file )?mode/.test(line)) {
      current.executable = /755\s*$/.test(line);
      if (line.startsWith('new file')) current.from = undefined;
    } else if (range) {
      let [before, after] = [Number(range[2] ?? 1), Number(range[3] ?? 1)];
      const hunk: Hunk = { start: Math.max(Number(range[1]) - (before === 0 ? 0 : 1), 0), lines: [] };
      while (at + 1 < lines.length && (before > 0 || after > 0 || lines[at + 1].startsWith('\\'))) {
        const next = /^\r?$/.test(lines[++at]) ? ' ' : lines[at];
        if (next[0] === ' ' || next[0] === '-') before--;
        if (next[0] === ' ' || next[0] === '+') after--;
        hunk.lines.push(next);
      }
      current.hunks.push(hunk);
    }
  }
  return patches;
}

function applyHunks(bytes: Buffer, hunks: readonly Hunk[], path: string): Buffer {
  const old = linesOf(bytes);
  const pieces: string[][] = [];
  let taken = 0;
  let endsInNewline: boolean | undefined;
  for (const { start, lines } of hunks) {
    const expected = lines.filter((line) => line[0] === ' ' || line[0] === '-').map((line) => line.slice(1).trimEnd());
    const offsets = Array.from({ length: 2 * OFFSET_MAX + 1 }, (_, n) => (n % 2 === 0 ? n / 2 : -(n + 1) / 2));
    const fitsAt = (from: number): boolean =>
      from >= taken && expected.every((line, n) => old[from + n]?.trimEnd() === line);
    const found = offsets.map((offset) => start + offset).find(fitsAt);
    if (found === undefined) throw new Failure(`its patch does not apply to ${path}`);
    pieces.push(old.slice(taken, found));
    taken = found;
    for (const [n, line] of lines.entries()) {
      if (line[0] === '+') pieces.push([line.slice(1)]);
      else if (line[0] === ' ') pieces.push([old[taken++]]);
      else if (line[0] === '-') taken++;
      else if (lines[n - 1]?.[0] !== ' ') endsInNewline = lines[n - 1]?.[0] === '-';
    }
  }
  const lines = [...pieces, old.slice(taken)].flat();
  if (endsInNewline === true && taken === old.length) lines.push('');
  if (endsInNewline === false && taken === old.length - 1 && old.at(-1) === '') lines.pop();
  return Buffer.from(lines.join('\n'), 'latin1');
}

/** `prefix` is what the patch's paths have before the package's own. Throws a `Failure` if it does not apply. */
export function applyPatch(files: readonly PackedFile[], patch: Buffer, prefix = /^/): PackedFile[] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  for (const { hunks, executable, ...paths } of parse(patch)) {
    const [from, to] = [paths.from?.replace(prefix, ''), paths.to?.replace(prefix, '')];
    const old = byPath.get(from ?? '');
    byPath.delete(from ?? '');
    if (to === undefined) continue;
    if (from !== undefined && !old) throw new Failure(`its patch changes ${from}, which is not in the archive`);
    const bytes = applyHunks(old?.bytes ?? Buffer.alloc(0), hunks, to);
    byPath.set(to, { path: to, bytes, executable: executable ?? old?.executable ?? false });
  }
  return [...byPath.values()];
}
