// What a package manager wrote down about its install. Anyone can edit that, so it never vouches for a byte:
// it tells which manager was here, and a package that is gone from one that was left out on purpose.
import { fieldsOrNone } from '@poly-lang/pins/files';
import type { Lockfile } from '../inventory.ts';
import { type Edge, labelOf, type Manager } from '../locks/model.ts';
import type { Disk } from '../project/disk.ts';
import { jsonIn, orNothing, textOrNone, textsIn } from '../project/documents.ts';
import { below } from '../project/paths.ts';
import { yamlOrNone } from '../project/yaml.ts';

const TRACES: Readonly<Record<Manager, readonly string[]>> = {
  npm: ['node_modules/.package-lock.json'],
  pnpm: ['node_modules/.modules.yaml', 'node_modules/.pnpm'],
  'yarn-classic': ['node_modules/.yarn-integrity'],
  'yarn-berry': ['node_modules/.yarn-state.yml', 'node_modules/.package-map.json', '.pnp.cjs', '.pnp.js'],
};

export const leftTraces = (disk: Disk, { folder, lock }: Lockfile): boolean =>
  TRACES[lock.manager].some((path) => disk.locate(below(folder, path)).kind !== 'absent');

/** The folders from which the manager may link packages. pnpm's may be outside the project. */
export function storesOf(disk: Disk, { folder, lock }: Lockfile): string[] {
  const modules = below(folder, 'node_modules');
  if (lock.manager !== 'pnpm') return lock.manager === 'yarn-classic' ? [] : [`${modules}/.store`];
  const moved = textOrNone(yamlOrNone(disk, `${modules}/.modules.yaml`).virtualStoreDir);
  return [...new Set([`${modules}/.pnpm`, ...(moved ? [disk.follow(modules, moved).path] : [])])];
}

/** Whether the manager says that it installed what an edge leads to. */
export function claimsOf(disk: Disk, { folder, lock }: Lockfile): (edge: Edge) => boolean {
  const inModules = (name: string): string => below(folder, `node_modules/${name}`);
  switch (lock.manager) {
    case 'npm': {
      const listed = fieldsOrNone(orNothing(() => jsonIn(disk, inModules('.package-lock.json')))?.packages);
      return ({ to, name }) =>
        Object.hasOwn(listed, to?.source.kind === 'link' ? `node_modules/${name}` : (to?.key ?? ''));
    }
    case 'pnpm': {
      const plain = (key: string): string => key.replace(/^\/|\(.*/g, '');
      const { included, skipped } = yamlOrNone(disk, inModules('.modules.yaml'));
      const listed = new Set(
        Object.keys(fieldsOrNone(yamlOrNone(disk, inModules('.pnpm/lock.yaml')).packages)).map(plain),
      );
      for (const key of textsIn(skipped))
        listed.delete(plain(key).replace(/^((?:@[^/]+\/)?[^/@]+)\/(\d[^_]*).*/, '$1@$2'));
      const isIncluded = (kind: Edge['kind']): boolean =>
        fieldsOrNone(included)[kind === 'prod' ? 'dependencies' : `${kind}Dependencies`] !== 'false';
      return ({ to, kind }) => !!to && isIncluded(kind) && (listed.has(plain(to.key)) || listed.has(labelOf(to)));
    }
    case 'yarn-classic': {
      const flags = orNothing(() => jsonIn(disk, inModules('.yarn-integrity')))?.flags;
      return ({ kind }) =>
        kind === 'prod' || (kind === 'dev' && flags !== undefined && !textsIn(flags).includes('production'));
    }
    case 'yarn-berry': {
      const listed = new Set(
        Object.keys(yamlOrNone(disk, inModules('.yarn-state.yml'))).map((key) => key.replace(/virtual:\w+#/, '')),
      );
      return ({ to }) => listed.has(to?.locator ?? '');
    }
  }
}
