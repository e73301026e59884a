import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Failure } from '@poly-lang/core';
import fc from 'fast-check';
import { Header } from 'tar';
import { describe, expect, it } from 'vitest';
import { addEngine } from '../src/index.ts';
import { manifestOf } from '../src/npm/manifest.ts';
import { unpack } from '../src/npm/tarball.ts';
import { pack, project, tar, write } from './fixtures.ts';

const withEntries = (...entries) => pack('a@1.0.0', {}, {}, entries);
const MANIFEST = '{"name":"a","version":"1.0.0"}';

function bomb() {
  const header = new Header({ path: 'package/zeros', type: 'File', size: 513 * 2 ** 20, mtime: new Date(0) });
  header.encode();
  const mebibyte = gzipSync(Buffer.alloc(2 ** 20));
  return Buffer.concat([gzipSync(header.block), ...Array(513).fill(mebibyte)]);
}

describe('a tarball is refused before anything is written', () => {
  it.each([
    ['..', () => withEntries({ path: 'package/../../evil' }), 'package/../../evil has `..`'],
    ['.. as its top folder', () => withEntries({ path: '../evil' }), 'has `..`'],
    ['.. in a folder', () => withEntries({ path: 'package/../x/', type: 'Directory' }), 'has `..`'],
    ['.. between backslashes', () => withEntries({ path: 'package/a\\..\\..\\evil' }), 'has `..`'],
    ['an absolute path', () => withEntries({ path: '/tmp/evil' }), '/tmp/evil is an absolute path'],
    ['a drive letter', () => withEntries({ path: 'C:/evil' }), 'is an absolute path'],
    ['a backslash', () => withEntries({ path: 'package/a\\b' }), 'has a backslash'],
    [
      'a symlink',
      () => withEntries({ path: 'package/l', type: 'SymbolicLink', linkpath: 'index.js' }),
      'symbolic link',
    ],
    ['a hard link', () => withEntries({ path: 'package/l', type: 'Link', linkpath: 'package/index.js' }), 'hard link'],
    ['a pipe', () => withEntries({ path: 'package/p', type: 'FIFO' }), 'not a file or a folder'],
    ['a sparse file', () => withEntries({ path: 'package/s', type: 'SparseFile' }), 'not a file or a folder'],
    [
      'files that differ in case',
      () => withEntries({ path: 'package/INDEX.js' }),
      'index.js and INDEX.js differ only in case',
    ],
    [
      'folders that differ in case',
      () => withEntries({ path: 'package/lib/a' }, { path: 'package/Lib/b' }),
      'lib and Lib',
    ],
    [
      'one accent in two encodings',
      () => withEntries({ path: 'package/\u00e9' }, { path: 'package/e\u0301' }),
      'accent',
    ],
    ['a file that is also a folder', () => withEntries({ path: 'package/index.js/x' }), 'both a file and a folder'],
    ['one path with two contents', () => withEntries({ path: 'package/./index.js', text: 'x' }), 'there twice'],
    ['too long a name', () => withEntries({ path: `package/${'n'.repeat(256)}` }), 'more than 255 bytes'],
    ['too much content', bomb, 'more than the limit of 512 MiB'],
    ['two layers of gzip', () => gzipSync(withEntries()), 'compressed twice'],
    ['its end cut off', () => withEntries().subarray(0, 100), 'cut short'],
    ['a file cut off', () => tar([{ path: 'package/a', text: 'x'.repeat(2000) }]).subarray(0, 2100), 'cut short'],
    ['no bytes', () => Buffer.alloc(0), 'not a tarball'],
    ['a web page in it', () => Buffer.from('<html>'.repeat(200)), 'not a tarball'],
    ['no package.json', () => tar([{ path: 'package/a' }]), 'no package.json'],
    ['a broken package.json', () => pack('a@1.0.0', {}, { 'package.json': '{' }), 'package.json cannot be read'],
    ['a name that leaves the folder', () => pack('../a@1.0.0'), "must be a package's name"],
    ['a name that is an option', () => pack('--force@1.0.0'), "must be a package's name"],
    ['such a dependency', () => pack('a@1.0.0', { dependencies: { '../../b': '1' } }), "must be a package's name"],
    ['a version that is a command', () => pack('a@1.0.0; id'), 'must be like 1.2.3'],
  ])('with %s', async (_, make, reason) => {
    const { root, cache } = project();
    write(root, 'a.tgz', make());
    const error = await addEngine(root, ['a.tgz'], { cache }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Failure);
    expect(error.message).toContain('a.tgz is refused');
    expect(error.message).toContain(reason);
    expect(readdirSync(root).sort()).toEqual(['a.tgz', 'package.json']);
  });

  it('when it is that of a dependency', async () => {
    const { root, cache, publish } = project();
    publish('a@1.0.0', { dependencies: { b: '1' } });
    publish('b@1.0.0', {}, { '../x': '' });
    await expect(addEngine(root, ['a@1.0.0'], { cache })).rejects.toThrow('b@1.0.0 is refused');
    expect(existsSync(join(root, 'vendor'))).toBe(false);
  });
});

describe('an odd but harmless tarball is read', () => {
  it.each([
    ['another top folder', ['node v20/package.json', 'node v20/lib/x'], ['lib/x', 'package.json']],
    ['a dot as its top folder', ['./package.json', './lib/x'], ['lib/x', 'package.json']],
    ['a dot before its top folder', ['./package/package.json'], ['package.json']],
    ['one file twice', ['package/package.json', 'package/./lib/x', 'package//lib/x'], ['lib/x', 'package.json']],
    ['a file beside the top folder', ['._package', 'package/package.json'], ['package.json']],
    [
      'unusual names',
      ['p/package.json', 'p/__proto__', 'p/..a', 'p/日本 語'],
      ['..a', '__proto__', 'package.json', '日本 語'],
    ],
  ])('with %s', async (_, paths, expected) => {
    const files = await unpack(tar(paths.map((path) => ({ path, text: MANIFEST }))));
    expect(files.map(({ path }) => path)).toEqual(expected);
  });

  it.each([
    [{ license: { type: 'ISC' } }, { license: 'ISC' }],
    [{ license: undefined, licenses: [{ type: 'MIT' }, 'GPL-2.0'] }, { license: '(MIT OR GPL-2.0)' }],
    [{ license: undefined }, { license: null }],
    [{ version: 'v1.0.0+build' }, { version: '1.0.0' }],
    [{ version: '1.0.0beta2' }, { version: '1.0.0-beta2' }],
    [{ dependencies: ['b'] }, { dependencies: [{ name: 'b', spec: '*', need: 'required' }] }],
  ])('with %j in its package.json', async (written, expected) => {
    expect(manifestOf(await unpack(pack('a@1.0.0', written)))).toMatchObject(expected);
  });
});

it('damage anywhere gives a refusal or safe paths, and never a crash', async () => {
  const whole = tar([
    { path: 'package/package.json', text: MANIFEST },
    { path: 'package/a/b/c', text: 'c' },
  ]);
  const edits = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.constantFrom(0, 0x2e, 0x2f, 0x37, 0x80, 0xff)), {
    maxLength: 40,
  });
  const property = fc.asyncProperty(edits, fc.nat(1500), async (changes, cut) => {
    const bytes = Buffer.from(whole);
    for (const [at, byte] of changes) bytes[at] = byte;
    await unpack(bytes.subarray(0, bytes.length - cut)).then(
      (files) => expect(files.filter(({ path }) => !join('/top', path).startsWith('/top/'))).toEqual([]),
      (error) => expect(error).toBeInstanceOf(Failure),
    );
  });
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});
