// Yarn Berry's Plug'n'Play has no node_modules: a generated table sends Node to a zip, or to an unplugged folder.
import { dirname, join, resolve } from 'node:path';
import { splitSpec } from '@poly-lang/pins/npm';
import type { Lookup, Store } from '../archives/store.ts';
import { isZipOf } from '../archives/store.ts';
import type { Tally } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { everyPinned } from '../locks/graph.ts';
import { matches, nameOfBytes } from '../locks/hashes.ts';
import type { Pinned } from '../locks/model.ts';
import type { Disk } from '../project/disk.ts';
import { attempt, textIn } from '../project/documents.ts';
import { below, resolveIn } from '../project/paths.ts';
import { GENERATED } from './survey.ts';

export interface Plugged {
  /** Unplugged folders. */
  readonly placed: Map<string, Pinned>;
  /** The packages that are loaded from their zips, and how to get that very zip. */
  readonly zips: Map<Pinned, () => Lookup>;
}

const TABLES = ['.pnp.data.json', '.pnp.cjs', '.pnp.js'];
const OTHER_FILES = ['.pnp.loader.mjs', '.yarn/install-state.gz'];
const ROW =
  /\[\s*"([^"\n]+)",\s*\[\\?\s*(?=\[\s*"[^"\n]+",\s*\{)|\[\s*"([^"\n]+)",\s*\{\\?\s*"packageLocation":\s*"([^"\n]+)"/g;

export const pnpTableOf = (disk: Disk, { folder, lock }: Lockfile): string | undefined =>
  lock.manager === 'yarn-berry'
    ? TABLES.map((name) => below(folder, name)).find((path) => disk.locate(path).kind !== 'absent')
    : undefined;

/** A package with peers is given a path of its own, which stands for the real one. */
const withoutVirtual = (location: string): string =>
  location.replace(
    /\/(?:__virtual__|\$\$virtual)\/[^/]+\/(\d{1,2})\//,
    (_, depth) => `/${'../'.repeat(Number(depth))}`,
  );

export function readPlugged(disk: Disk, lockfile: Lockfile, table: string, store: Store, tally: Tally): Plugged {
  const { folder, lock, settings, about } = lockfile;
  const plugged: Plugged = { placed: new Map(), zips: new Map() };
  for (const path of [...TABLES, ...OTHER_FILES].map((name) => below(folder, name))) {
    if (disk.locate(path).kind !== 'absent') tally.unverified.push({ path, reason: GENERATED });
  }
  const text = attempt(() => textIn(disk, table));
  const rows = text.ok ? [...text.value.matchAll(ROW)] : [];
  if (rows.length === 0) {
    tally.findings.push({
      code: 'not-compared',
      path: table,
      message: `was not read: ${text.ok ? 'it holds no table of packages' : text.reason}`,
    });
    return plugged;
  }
  const byLocator = new Map(everyPinned(lock).map((pinned) => [pinned.locator, pinned]));
  const listed = new Set<Pinned>();
  const zipFiles = new Map<Pinned, string>();
  let name = '';
  for (const [, heading, reference, written] of rows) {
    name = heading ?? name;
    if (heading !== undefined) continue;
    const locator = `${name}@${reference.replace(/^virtual:\w+#/, '')}`;
    const pinned = byLocator.get(locator);
    const location = resolveIn(folder, withoutVirtual(written));
    const hash = nameOfBytes(written);
    if (!pinned) {
      const version = splitSpec(locator).version.replace(/^npm:/, '');
      tally.findings.push({
        code: 'package-unlisted',
        path: table,
        package: name,
        version,
        hash,
        message: 'is loaded, and is in no lockfile',
      });
      continue;
    }
    listed.add(pinned);
    const zip = /^(.*\.zip)\/node_modules\/(.*)$/.exec(location);
    const file = zip?.[2] === name ? resolve(disk.root, zip[1]) : undefined;
    const place = disk.locate(location);
    const isElsewhere = (): void => {
      tally.findings.push({
        code: 'package-replaced',
        path: table,
        ...about(pinned),
        hash,
        message: `is loaded from ${location}`,
      });
    };
    if (pinned.source.kind === 'link') {
      if (location !== pinned.source.path) isElsewhere();
    } else if (file !== undefined) {
      const isCached = settings.berryCaches.some((cache) => join(cache) === dirname(file)) || place.kind !== 'outside';
      if (!isZipOf(file, pinned) || (zipFiles.get(pinned) ?? file) !== file) isElsewhere();
      else if (isCached) zipFiles.set(pinned, file);
      else
        tally.findings.push({
          code: 'not-compared',
          path: table,
          ...about(pinned),
          message: 'is loaded from a cache that Yarn is not set to use here',
        });
    } else if (place.kind === 'folder' && place.path === location) plugged.placed.set(location, pinned);
    else if (place.kind !== 'absent') isElsewhere();
    else if (!pinned.conditional)
      tally.findings.push({ code: 'package-missing', path: location, ...about(pinned), message: 'is not installed' });
  }
  for (const [pinned, file] of zipFiles) {
    plugged.zips.set(pinned, () => {
      const bytes = store.read(file);
      const archive = bytes && { file, bytes, where: "Yarn's cache" };
      return bytes && pinned.hashes.length > 0 && !matches(bytes, pinned.hashes) ? { rival: archive } : { archive };
    });
  }
  const project = lock.projects.get(folder);
  for (const { to, kind, loose } of project && lock.projects.size === 1 ? project.edges : []) {
    if (to && kind === 'prod' && !loose && !listed.has(to))
      tally.findings.push({ code: 'package-missing', path: table, ...about(to), message: 'is not installed' });
  }
  return plugged;
}
