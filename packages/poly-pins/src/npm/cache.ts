// Reads npm's cache and never writes to it. Content is addressed by its hash; an index says where each came from.
import { readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { isFields, jsonOrNothing } from '../files/json.ts';
import { scanTree } from '../files/tree.ts';
import { type PackageId, type PackagePin, VERSION } from './names.ts';

/** Where the content with this hash would lie. */
export const contentFile = (cache: string, { algorithm, hex }: { algorithm: string; hex: string }): string =>
  [cache, '_cacache', 'content-v2', algorithm, hex.slice(0, 2), hex.slice(2, 4), hex.slice(4)].join(sep);

/** The integrity of each key. A later line replaces an earlier one, and one with no integrity deletes it. */
export function readCacheIndex(cache: string): Map<string, string> {
  const index = new Map<string, string>();
  const root = join(cache, '_cacache', 'index-v5');
  for (const [path, { kind }] of scanTree(root, '')) {
    for (const line of kind === 'file' ? linesOf(join(root, path)) : []) {
      // npm skips a torn line too.
      const entry = jsonOrNothing(line.slice(line.indexOf('\t') + 1));
      if (!isFields(entry) || typeof entry.key !== 'string') continue;
      if (typeof entry.integrity === 'string') index.set(entry.key, entry.integrity);
      else index.delete(entry.key);
    }
  }
  return index;
}

function linesOf(file: string): string[] {
  try {
    return readFileSync(file, 'utf8').split('\n').filter(Boolean);
  } catch {
    // Another npm may be tidying the cache; what cannot be read counts as not fetched.
    return [];
  }
}

/** The package that the address of a registry's tarball names. */
export function packageInAddress(key: string): PackageId | undefined {
  const address = key
    .replace(/[?#].*/, '')
    .replace(/%2f/gi, '/')
    .replace(/%40/g, '@');
  const usual = /\/((?:@[^/]+\/)?([^/]+))\/-\/(?:@[^/]+\/)?\2-([^/]+)\.tgz$/.exec(address);
  if (usual) return { name: usual[1], version: usual[3] };
  const github = /\/download\/(@[^/]+\/[^/]+)\/([^/]+)\/[0-9a-f]+$/.exec(address);
  return github ? { name: github[1], version: github[2] } : undefined;
}

function versionInAddress(key: string, name: string): string | undefined {
  const named = packageInAddress(key);
  return named?.name === name ? named.version : undefined;
}

/** The version in the name that `npm pack` gives a file, for what `npm cache add FILE` put there. */
function versionInFileName(key: string, name: string): string | undefined {
  const stem = `${name.replace('@', '').replace('/', '-')}-`;
  const file = /([^/\\:]+)\.tgz$/.exec(key)?.[1];
  return file?.startsWith(stem) ? file.slice(stem.length) : undefined;
}

/** What the index claims to hold of `name`. Only the tarball's own package.json can confirm it. */
export function cachedVersions(index: Map<string, string>, name: string, origin: 'registry' | 'file'): PackagePin[] {
  const prefix = origin === 'registry' ? 'make-fetch-happen:request-cache:' : 'pacote:tarball:file:';
  const versionIn = origin === 'registry' ? versionInAddress : versionInFileName;
  const lastName = name.slice(name.indexOf('/') + 1);
  const pins: PackagePin[] = [];
  for (const [key, integrity] of index) {
    const version = key.startsWith(prefix) && key.includes(lastName) ? versionIn(key, name) : undefined;
    if (version !== undefined && VERSION.test(version)) pins.push({ name, version, integrity });
  }
  return pins;
}
