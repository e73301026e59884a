import fc from 'fast-check';
import { Header, Parser } from 'tar';
import { expect, it } from 'vitest';
import { plainEntries } from '../src/npm/plain-tar.ts';

function plainTar(files) {
  const blocks = files.flatMap(([path, text, mode]) => {
    const header = new Header({ path, type: 'File', mode, size: text.length, mtime: new Date(0) });
    header.encode();
    return [header.block, Buffer.from(text), Buffer.alloc(-text.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

function byLibrary(tar) {
  const entries = [];
  const onReadEntry = (entry) => {
    const pieces = [];
    entries.push({ path: entry.path, type: entry.type, executable: (entry.mode & 0o111) !== 0, pieces });
    entry.on('data', (piece) => pieces.push(piece));
  };
  new Parser({ strict: true, onReadEntry }).end(tar);
  return entries;
}

const shown = (entries) =>
  entries.map(({ path, type, executable, pieces }) => [path, type, executable, Buffer.concat(pieces).toString()]);

const SAMPLE = plainTar([
  [`package/${'deep/'.repeat(25)}a.js`, 'x'.repeat(512), 0o644],
  ['package/run', 'y', 0o755],
  ['package/empty', '', 0o644],
]);

it('reads a plain tar as the library does', () => {
  expect(shown(plainEntries(SAMPLE, 10))).toEqual(shown(byLibrary(SAMPLE)));
});

it('declines one that is cut short or has too many entries', () => {
  expect(plainEntries(SAMPLE.subarray(0, 1600), 10)).toBeUndefined();
  expect(plainEntries(SAMPLE, 2)).toBeUndefined();
});

it('declines a header with any byte changed, or agrees with the library on it', () => {
  const byte = fc.oneof(fc.constantFrom(0, 0x20, 0x2f, 0x30, 0x31, 0x35), fc.nat(255));
  fc.assert(
    fc.property(fc.nat(511), byte, (at, value) => {
      const tar = Buffer.from(SAMPLE);
      tar[at] = value;
      const sum = tar
        .fill(0x20, 148, 156)
        .subarray(0, 512)
        .reduce((all, each) => all + each, 0);
      tar.write(`${sum.toString(8).padStart(6, '0')} \0`, 148);
      const entries = plainEntries(tar, 10);
      fc.pre(entries !== undefined);
      expect(shown(entries)).toEqual(shown(byLibrary(tar)));
    }),
    { seed: Number(process.env.POLY_SEED ?? 1), numRuns: process.env.POLY_SOAK ? 50_000 : 1000 },
  );
});
