// The wheel of a Python package, for Nix's sandbox, which has no Python. It is the same, to the byte, as the one that
// the package's own backend writes, and a test holds it to that.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { filesUnder } from '../files.ts';

type Entry = readonly [name: string, data: Buffer];

const [ZIP_VERSION, UNIX, PLAIN_FILE, FIRST_DAY_OF_1980] = [20, 3, 0o100644, 33];

/** Little-endian numbers of two bytes each, and of four. */
const shorts = (...values: number[]): Buffer => Buffer.from(values.flatMap((value) => [value & 255, value >>> 8]));
const longs = (...values: number[]): Buffer => shorts(...values.flatMap((value) => [value & 0xffff, value >>> 16]));

/** Node cannot write a zip. This one has no compression, and no time but the format's first. */
function zip(entries: readonly Entry[]): Buffer {
  const files: Buffer[] = [];
  const listed: Buffer[] = [];
  let offset = 0;
  for (const [path, data] of entries) {
    const name = Buffer.from(path);
    const header = Buffer.concat([
      shorts(ZIP_VERSION, 0, 0, 0, FIRST_DAY_OF_1980),
      longs(crc32(data), data.length, data.length),
      shorts(name.length, 0),
    ]);
    const file = Buffer.concat([longs(0x04034b50), header, name, data]);
    files.push(file);
    listed.push(longs(0x02014b50), shorts((UNIX << 8) | ZIP_VERSION), header);
    listed.push(shorts(0, 0, 0), longs(PLAIN_FILE << 16, offset), name);
    offset += file.length;
  }
  const directory = Buffer.concat(listed);
  const end = [longs(0x06054b50), shorts(0, 0, files.length, files.length), longs(directory.length, offset), shorts(0)];
  return Buffer.concat([...files, directory, ...end]);
}

const recordLine = ([name, data]: Entry): string =>
  `${name},sha256=${createHash('sha256').update(data).digest('base64url')},${data.length}\n`;

export function wheelOf(folder: string): { readonly name: string; readonly bytes: Buffer } {
  const read = (...path: string[]): Buffer => readFileSync(join(folder, ...path));
  const pyproject = read('pyproject.toml').toString();
  function project(key: string): string {
    const value = new RegExp(`^${key} = "([^"\\\\]*)"$`, 'm').exec(pyproject)?.[1];
    if (value === undefined) throw new Error(`pyproject.toml needs a line \`${key} = "…"\`, with no escape in it.`);
    return value;
  }

  const stem = `${project('name').replaceAll('-', '_')}-${project('version')}`;
  const info = `${stem}.dist-info`;
  const metadata = `Metadata-Version: 2.4
Name: ${project('name')}
Version: ${project('version')}
Summary: ${project('description')}
Requires-Python: ${project('requires-python')}
License-Expression: ${project('license')}
License-File: LICENSE
`;
  const entries: Entry[] = [
    ...filesUnder(join(folder, 'src'))
      .filter((path) => /\.py$|\/py\.typed$/.test(path))
      .map((path): Entry => [path, read('src', path)]),
    [`${info}/licenses/LICENSE`, read('LICENSE')],
    [`${info}/METADATA`, Buffer.from(metadata)],
    [`${info}/WHEEL`, Buffer.from('Wheel-Version: 1.0\nGenerator: poly\nRoot-Is-Purelib: true\nTag: py3-none-any\n')],
  ];
  const record = Buffer.from(`${entries.map(recordLine).join('')}${info}/RECORD,,\n`);
  return { name: `${stem}-py3-none-any.whl`, bytes: zip([...entries, [`${info}/RECORD`, record]]) };
}
