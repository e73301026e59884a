// What an archive holds: its files, its package.json, and the packages that it bundles.
import { type Fields, fieldsOrNone, parseJson } from '@poly-lang/pins/files';
import { installScriptsOf, type Packed, type PackedFile, plainVersion, unpackWithLinks } from '@poly-lang/pins/npm';
import { groupBy } from '../collections.ts';
import type { Lockfile } from '../inventory.ts';
import { labelOf } from '../locks/model.ts';
import { orNothing, textOrNone } from '../project/documents.ts';
import type { Archive } from './store.ts';
import { unzip } from './zip.ts';

const parsedManifests = new WeakMap<PackedFile, Fields>();

export function manifestIn({ files }: Packed): Fields {
  const file = files.findLast(({ path }) => path === 'package.json');
  if (!file) return {};
  const manifest = parsedManifests.get(file) ?? fieldsOrNone(orNothing(() => parseJson(file.bytes)));
  parsedManifests.set(file, manifest);
  return manifest;
}

export const isInModules = ({ path }: { readonly path: string }): boolean => path.startsWith('node_modules/');

/** An archive's own files under the empty string, and those of each package that it bundles under that one's folder. */
export function byPackage({ files, links }: Packed): Map<string, Packed> {
  if (!files.some(isInModules) && !links.some(isInModules)) return new Map([['', { files, links }]]);
  const folderOf = ({ path }: { path: string }): string =>
    /^(?:node_modules\/(?:@[^/]+\/)?[^/.@][^/]*\/)+/.exec(path)?.[0].slice(0, -1) ?? '';
  const [filesOf, linksOf] = [groupBy(files, folderOf), groupBy(links, folderOf)];
  const from = <Entry extends { path: string }>(folder: string, entries: Entry[] = []): Entry[] =>
    folder === '' ? entries : entries.map((entry) => ({ ...entry, path: entry.path.slice(folder.length + 1) }));
  const folders = new Set(['', ...filesOf.keys()]);
  return new Map(
    [...folders].map((each) => [each, { files: from(each, filesOf.get(each)), links: from(each, linksOf.get(each)) }]),
  );
}

export const unpackArchive = async ({ lock }: Pick<Lockfile, 'lock'>, { bytes }: Archive): Promise<Packed> =>
  lock.manager === 'yarn-berry' ? unzip(bytes) : unpackWithLinks(bytes);

export const scriptsIn = (packed: Packed, manifest: Fields = manifestIn(packed)): string[] =>
  installScriptsOf(manifest, manifest.gypfile !== false && packed.files.some(({ path }) => path === 'binding.gyp'));

export const labelIn = ({ name, version }: Fields): string =>
  labelOf({ name: textOrNone(name) ?? 'a package with no name', version: plainVersion(textOrNone(version) ?? '') });
