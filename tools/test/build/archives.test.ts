import { chmodSync, linkSync, mkdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { create } from 'tar';
import { afterAll, describe, expect, it } from 'vitest';
import { filesOfTarball } from '../../bootstrap/untar.js';
import { remove, writeFile } from '../../files.ts';
import { releaseDifferences } from '../../release/compare.ts';
import { pack } from '../../release/pack.ts';
import { temporaryFolder } from './workshop.ts';

const scratch = temporaryFolder();
let folders = 0;
afterAll(() => remove(scratch));

/** A name that ends in `*` is executable. */
function folderOf(files) {
  const folder = join(scratch, `${folders++}`);
  mkdirSync(folder);
  for (const [name, text] of Object.entries(files)) {
    writeFile(join(folder, name.replace('*', '')), text, { executable: name.endsWith('*') });
  }
  return folder;
}

function packed(folder) {
  pack(folder, 'package', `${folder}.tgz`);
  return readFileSync(`${folder}.tgz`);
}

describe('packing', () => {
  it('gives the same bytes whatever the order of writing, the times, the umask and the hard links', () => {
    const other = folderOf({ 'z/run*': 'run', 'b.txt': 'same' });
    linkSync(join(other, 'b.txt'), join(other, 'a.txt'));
    utimesSync(join(other, 'b.txt'), 1, 1);
    chmodSync(join(other, 'b.txt'), 0o400);
    chmodSync(join(other, 'z/run'), 0o500);
    expect(packed(other)).toEqual(packed(folderOf({ 'a.txt': 'same', 'b.txt': 'same', 'z/run*': 'run' })));
  });

  it('takes a name that begins with @ as a file', () => {
    expect([...filesOfTarball(packed(folderOf({ '@a': 'a' })))].map(({ path }) => path)).toEqual(['@a']);
  });
});

describe("the bootstrap's tar reader", () => {
  it('reads long names, any script, empty files and executable bits', () => {
    const files = {
      [`${'deep/'.repeat(25)}file`]: 'split in two fields',
      empty: '',
      [`${'long'.repeat(50)}.js`]: 'x'.repeat(512),
      'run*': 'run',
      '名前.txt': '名前',
    };
    const read = [...filesOfTarball(packed(folderOf(files)))];
    expect(
      Object.fromEntries(read.map(({ path, data, executable }) => [path + (executable ? '*' : ''), `${data}`])),
    ).toEqual(files);
  });

  it('refuses a path that leads out', () => {
    const cwd = folderOf({ 'in/a': '', out: '' });
    create({ file: `${cwd}.tgz`, cwd: join(cwd, 'in'), sync: true, gzip: true, preservePaths: true }, ['../out']);
    expect(() => [...filesOfTarball(readFileSync(`${cwd}.tgz`))]).toThrow('../out, which leads out');
  });
});

describe('comparing a release with its rebuild', () => {
  const FILES = { 'dist/a.js': 'a', 'dist/b.js': 'b' };
  const archive = (files) => packed(folderOf(files));
  const release = (changes) => folderOf({ 'p.tgz': archive(FILES), SUMS: 'one\ntwo\n', ...changes });

  it.each([
    [{}, []],
    [{ 'p.tgz': archive({ ...FILES, 'dist/b.js': 'B' }) }, ['p.tgz: package/dist/b.js differs in content']],
    [{ 'p.tgz': archive({ 'dist/a.js*': 'a', 'dist/b.js': 'b' }) }, ['p.tgz: package/dist/a.js differs in mode']],
    [{ 'p.tgz': archive({ 'dist/a.js': 'a' }) }, ['p.tgz: package/dist/b.js is only in the rebuild']],
    [{ 'p.tgz': archive({ ...FILES, '\x1b[2J': '' }) }, ['p.tgz: package/\\u{1b}[2J is not in the rebuild']],
    [
      { 'p.tgz': gzipSync(gunzipSync(archive(FILES)), { level: 0 }) },
      [expect.stringContaining('holds the same files')],
    ],
    [{ 'p.tgz': archive(FILES).subarray(0, 60) }, [expect.stringContaining('p.tgz: cannot be read')]],
    [{ 'p.tgz': 'not an archive' }, [expect.stringContaining('p.tgz: cannot be read')]],
    [{ SUMS: 'one\n2\n' }, ['SUMS differs from line 2']],
    [{ SUMS: 'one\n' }, ['SUMS differs from line 2']],
    [{ extra: '' }, ['extra is not in the rebuild']],
  ])('names the difference in case %#', (changes, differences) => {
    expect(releaseDifferences(release(changes), release({}))).toEqual(differences);
  });

  it('finds a missing file', () => {
    expect(releaseDifferences(release({}), release({ more: '' }))).toEqual(['more is only in the rebuild']);
  });
});
