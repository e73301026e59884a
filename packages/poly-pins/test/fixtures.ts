import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header, Pax } from 'tar';
import { onTestFinished } from 'vitest';

export const sha256 = (data) => createHash('sha256').update(data).digest('hex');
export const integrity = (data, algorithm = 'sha512') =>
  `${algorithm}-${createHash(algorithm).update(data).digest('base64')}`;

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'poly-pins-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function write(root, path, data, mode = 0o644) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), typeof data === 'string' || Buffer.isBuffer(data) ? data : JSON.stringify(data), {
    mode,
  });
  return join(root, path);
}

export const read = (root, path) => readFileSync(join(root, path), 'utf8');

export function editJson(root, path, edit) {
  const json = JSON.parse(read(root, path));
  edit(json);
  writeFileSync(join(root, path), JSON.stringify(json));
}

/** An uncompressed tar of exactly these entries, however wrong they are. */
export function tar(entries) {
  const blocks = entries.flatMap(({ path, text = '', type = 'File', mode = 0o644, linkpath }) => {
    const body = Buffer.from(text);
    const header = new Header({ path: 'x', type, mode, linkpath, size: body.length, mtime: new Date(0) });
    header.encode();
    return [new Pax({ path }).encode(), header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

/** A package's tarball. A file whose name ends in .sh is executable. */
export function pack(spec, manifest = {}, files = {}, extraEntries = []) {
  const at = spec.lastIndexOf('@');
  const all = {
    'package.json': JSON.stringify({
      name: spec.slice(0, at),
      version: spec.slice(at + 1),
      license: 'MIT',
      ...manifest,
    }),
    'index.js': `module.exports = ${JSON.stringify(spec)};`,
    ...files,
  };
  const entries = Object.entries(all).map(([path, text]) => ({
    path: `package/${path}`,
    text,
    mode: path.endsWith('.sh') ? 0o755 : 0o644,
  }));
  return gzipSync(tar([...entries, ...extraEntries]));
}

/** Stores a tarball as npm does one that it has fetched, and returns the file that holds it. */
export function putInCache(cache, spec, tarball, { algorithm = 'sha512', registry = 'http://127.0.0.1' } = {}) {
  const at = spec.lastIndexOf('@');
  const name = spec.slice(0, at);
  const key = `make-fetch-happen:request-cache:${registry}/${name}/-/${name.split('/').at(-1)}-${spec.slice(at + 1)}.tgz`;
  const fanOut = (hex) => join(hex.slice(0, 2), hex.slice(2, 4), hex.slice(4));
  const bucket = join(cache, '_cacache/index-v5', fanOut(sha256(key)));
  mkdirSync(dirname(bucket), { recursive: true });
  appendFileSync(bucket, `\n0\t${JSON.stringify({ key, integrity: integrity(tarball, algorithm) })}`);
  return write(
    cache,
    join('_cacache/content-v2', algorithm, fanOut(createHash(algorithm).update(tarball).digest('hex'))),
    tarball,
  );
}

/** An empty project with an npm cache of its own. */
export function project() {
  const [root, cache] = [scratch(), scratch()];
  write(root, 'package.json', {});
  const publish = (spec, ...contents) => {
    const tarball = pack(spec, ...contents);
    return { tarball, file: putInCache(cache, spec, tarball) };
  };
  return { root, cache, publish };
}

/** Each problem as "kind path". */
export const named = (reports) =>
  reports.flatMap(({ problems }) => problems.map(({ kind, path }) => `${kind} ${path}`));
