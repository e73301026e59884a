// Whether the lockfile says of each project what its package.json does.
import { type Fields, fieldsOrNone } from '@poly-lang/pins/files';
import { PACKAGE_NAME, satisfies, wantedBy } from '@poly-lang/pins/npm';
import { groupBy } from '../collections.ts';
import type { Finding } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { reach, reachFrom } from '../locks/graph.ts';
import { everyAskOf, forcedNames } from '../locks/manifest.ts';
import { type Lock, labelOf, type Pinned } from '../locks/model.ts';
import { sourceOf } from '../locks/source.ts';
import type { Disk } from '../project/disk.ts';
import { textEntries, textOrNone } from '../project/documents.ts';
import { below, nameOf } from '../project/paths.ts';
import { yamlOrNone } from '../project/yaml.ts';
import { plainSpec } from './asked.ts';

type Difference = readonly [name: string, spec: string, message: string];

/** Package managers respell a path or an address when they copy it. */
function isSameSpec(a: string, b: string, folder: string): boolean {
  const [one, other] = [sourceOf(a, folder), sourceOf(b, folder)];
  return one && other ? JSON.stringify(one) === JSON.stringify(other) : plainSpec(a) === plainSpec(b);
}

function* differencesOf(
  lock: Lock,
  folder: string,
  project: Pinned,
  manifest: Fields,
  lockName: string,
): Generator<Difference> {
  const asks = groupBy(everyAskOf(manifest), ({ name }) => name);
  const edges = groupBy(project.edges, ({ name }) => name);
  for (const [name, each] of asks) {
    const { spec, kind } = each[each.length - 1];
    const [edge] = edges.get(name) ?? [];
    if (kind === 'peer' || (lock.overridden.has(name) && (edge?.to || lock.manager === 'pnpm'))) continue;
    if (!edge || (!edge.to && (kind !== 'optional' || lock.manager !== 'npm'))) {
      const doubt = lock.manager === 'yarn-classic' ? '; it is out of date or cut short' : '';
      yield [name, spec, `is asked for, and ${lockName} does not pin it${doubt}`];
    } else if (lock.rootless || lock.copied?.hasHooks) continue;
    else if (!each.some((ask) => isSameSpec(ask.spec, edge.spec ?? '', folder))) {
      yield [name, spec, `is asked for, and ${lockName} was made for ${plainSpec(edge.spec ?? '')}`];
    } else if (each.length === 1 && (kind === 'dev') !== (edge.kind === 'dev')) {
      yield [name, spec, `is ${kind === 'dev' ? '' : 'not '}for development only, and ${lockName} says otherwise`];
    }
  }
  for (const [name, [{ spec = '', kind }]] of lock.rootless || lock.copied?.hasHooks ? [] : edges) {
    if (!asks.has(name) && kind !== 'peer')
      yield [name, plainSpec(spec), `is not asked for, and ${lockName} still lists it`];
  }
}

/** pnpm copies into its lockfile the settings that decide versions. */
function* settingDifferences(disk: Disk, { folder, lock, manifests }: Lockfile): Generator<Difference> {
  if (!lock.copied) return;
  const workspace = yamlOrNone(disk, below(folder, 'pnpm-workspace.yaml'));
  const catalogs: Fields = { default: workspace.catalog, ...fieldsOrNone(workspace.catalogs) };
  for (const [catalog, entries] of Object.entries(lock.copied.catalogs)) {
    for (const [name, entry] of Object.entries(fieldsOrNone(entries))) {
      const [now, then] = [fieldsOrNone(catalogs[catalog])[name], fieldsOrNone(entry).specifier].map(textOrNone);
      if (now !== then) yield [name, now ?? '', `is in the catalog, and the lockfile was made for ${then}`];
    }
  }
  const manifest = manifests.get(folder) ?? {};
  const overrides = new Map(
    [manifest.resolutions, fieldsOrNone(manifest.pnpm).overrides, workspace.overrides].flatMap(textEntries),
  );
  const copied = new Map(textEntries(lock.copied.overrides));
  // Which of the three places counts depends on pnpm's version, so only what the lockfile has is held to them.
  for (const [selector, then] of copied) {
    const now = overrides.get(selector);
    if (now === undefined || !(/^(\$|catalog:)/.test(now) || isSameSpec(now, then, folder))) {
      yield [selector, then, 'is an override that the lockfile has and the project does not'];
    }
  }
}

/** npm and Yarn do not copy what the project forces, so the versions themselves are held to it. */
function* forcedDifferences({ path, folder, lock, manifests }: Lockfile): Generator<Difference> {
  if (lock.manager === 'pnpm' || (lock.manager === 'npm' && lock.rootless)) return;
  const forced = textEntries(manifests.get(folder)?.[lock.manager === 'npm' ? 'overrides' : 'resolutions']);
  if (forced.length === 0) return;
  // Yarn classic leaves the project's own dependencies as they are, and nobody can force what is bundled.
  const edges = lock.packages.flatMap((from) => (from.source.kind === 'registry' ? from.edges : []));
  const byName = groupBy(
    edges.filter(({ kind, to }) => kind !== 'peer' && to?.source.kind === 'registry'),
    ({ name }) => name,
  );
  for (const [selector, spec] of forced) {
    const name = selector.replace(/^\*\*\//, '');
    if (!PACKAGE_NAME.test(name)) continue;
    const wanted = wantedBy({ name, spec: plainSpec(spec), need: 'required' });
    const given = (byName.get(name) ?? []).flatMap(({ to }) => to ?? []);
    // A narrower selector may overrule this one for some dependents.
    const isMet = given.some((each) => each.name === wanted.name && satisfies(each.version, wanted.version));
    if (
      wanted.onRegistry &&
      given.length > 0 &&
      !isMet &&
      forcedNames(manifests.get(folder)).filter((each) => each === name).length === 1
    )
      yield [name, spec, `is forced, and ${nameOf(path)} pins ${labelOf(given[0])}`];
  }
}

export function checkManifests(disk: Disk, lockfile: Lockfile): Finding[] {
  const { path, lock, manifests, atEntry } = lockfile;
  const code = 'lock-out-of-step';
  const findings: Finding[] = [];
  const add = (file: string, differences: Iterable<Difference>, neededBy: string[]): void => {
    for (const [name, version, message] of differences)
      findings.push({ code, path: file, package: name, version, message, neededBy });
  };
  for (const folder of new Set([lockfile.folder, ...lock.projects.keys(), ...manifests.keys()])) {
    const [project, manifest, file] = [lock.projects.get(folder), manifests.get(folder), below(folder, 'package.json')];
    if (project && manifest) add(file, differencesOf(lock, folder, project, manifest, nameOf(path)), [project.name]);
    else if (manifest) {
      const hasOwnLock = disk.locate(below(folder, nameOf(path))).kind === 'file';
      const needsEntry = everyAskOf(manifest).length > 0 && !hasOwnLock && !lock.rootless;
      if (needsEntry)
        findings.push({ code, path: file, detail: folder, message: `is a workspace that ${path} does not list` });
    } else if (disk.locate(file).kind === 'absent') {
      const isOtherForm = ['package.yaml', 'package.json5'].some(
        (name) => disk.locate(below(folder, name)).kind === 'file',
      );
      const hasNeeds = project ? project.edges.length > 0 || lock.rootless : true;
      if (hasNeeds && !isOtherForm)
        findings.push({ code, path: file, detail: folder, message: `is missing, and ${path} was made for it` });
    }
  }
  add(path, settingDifferences(disk, lockfile), []);

  add(below(lockfile.folder, 'package.json'), forcedDifferences(lockfile), []);

  // Yarn Berry may add dependencies that its lockfile does not show.
  if (lock.manager !== 'yarn-berry' && manifests.has(lockfile.folder)) {
    const needed = reach(lock);
    const unneeded = lock.packages.filter(
      (pinned) => !needed.has(pinned) && pinned.source.kind !== 'bundled' && !lock.tools?.has(pinned),
    );
    const reported = new Set(findings.map((finding) => finding.package));
    const belowOthers = new Set(unneeded.flatMap((from) => from.edges.flatMap(({ to }) => (to === from ? [] : to))));
    const tops = unneeded.filter((pinned) => !belowOthers.has(pinned));
    // Packages that ask for each other in a ring have no top.
    const explained = reachFrom(tops);
    for (const pinned of [...tops, ...unneeded.filter((each) => !explained.has(each))]) {
      if (reported.has(pinned.name) || pinned.source.kind === 'link') continue;
      findings.push({ ...atEntry(pinned), code, message: 'is pinned, and nothing asks for it' });
    }
  }
  return findings;
}
