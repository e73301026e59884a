// Whether each entry is what its dependents ask for.
import { type Fields, fieldsOrNone } from '@poly-lang/pins/files';
import { type PackageId, satisfies, wantedBy } from '@poly-lang/pins/npm';
import type { Finding } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { everyPinned, groupBy } from '../locks/graph.ts';
import { asksOf, bundlesOf, everyAskOf } from '../locks/manifest.ts';
import { type Edge, type Lock, labelOf, type Pinned } from '../locks/model.ts';
import { addressOf, hostOf, isCommit, type Source, sourceOf } from '../locks/source.ts';
import { textsIn } from '../project/documents.ts';
import { nameOf } from '../project/paths.ts';

/** Yarn Berry writes its default protocol before a range. */
export const plainSpec = (spec: string): string => spec.trim().replace(/^npm:(?!@|[^@\s]+@)/, '');

/** The name and range that an edge asks of a registry, if it asks one. */
function askedOfRegistry({ name, spec }: Edge): PackageId | undefined {
  if (spec === undefined) return undefined;
  const wanted = wantedBy({ name, spec: plainSpec(spec), need: 'required' });
  // `npm:other` with no range is an alias that reads like a tag.
  return wanted.onRegistry && !/^npm:[a-z][^@]*$/i.test(spec) ? wanted : undefined;
}

/** What stands in the place of the registry's package of that name, if something does. */
function substituteFor(lock: Lock, name: string, to: Pinned): string | undefined {
  const { source } = to;
  // Only npm's later lockfiles tell every workspace, which may meet a range, from any other folder.
  if (source.kind === 'link' && lock.manager === 'npm' && !lock.rootless && !lock.projects.has(source.path))
    return `a link to ${source.path}`;
  if (source.kind === 'link' || source.kind === 'bundled') return undefined;
  if (to.name !== name) return labelOf(to);
  if (source.kind === 'registry' || (source.kind === 'url' && source.url.includes(name.replace(/^@.*\//, ''))))
    return undefined;
  return 'path' in source
    ? source.path
    : `an archive from ${hostOf(addressOf(source) ?? '') ?? 'a repository on disk'}`;
}

/** The repository's owner and name, which every spelling of its address keeps. */
const repositoryIn = (url: string): string =>
  url
    .replace(/(\/tar\.gz\/.*|\.git\/?|\/)$/, '')
    .split(/[/:]/)
    .slice(-2)
    .join('/')
    .toLowerCase();

/** The file's name alone, since a mirror may stand for the host and a path is written from more than one folder. */
function archiveNameOf(source: Source | undefined): string | undefined {
  if (source?.kind === 'tarball') return nameOf(source.path);
  const url = source?.kind === 'url' || source?.kind === 'registry' ? source.url : undefined;
  return url && URL.canParse(url) ? nameOf(new URL(url).pathname.replace(/%2f/gi, '/')) : undefined;
}

/** How the entry differs from the address that an edge asks for. */
function strayedFrom({ manager }: Lock, { spec, to }: Edge): string | undefined {
  const asked = spec === undefined ? undefined : sourceOf(spec, '');
  const [wanted, given] = [asked, to?.source].map(archiveNameOf);
  // pnpm writes down where a redirect led.
  if (wanted && given && wanted !== given && !(manager === 'pnpm' && asked?.kind === 'url'))
    return `the archive ${given}`;
  if (asked?.kind !== 'git' || to?.source.kind !== 'git') return undefined;
  const { url, ref } = to.source;
  if (repositoryIn(url) !== repositoryIn(asked.url)) return `the repository ${repositoryIn(url)}`;
  return isCommit(asked.ref) && isCommit(ref) && asked.ref.toLowerCase() !== ref.toLowerCase()
    ? `the commit ${ref}`
    : undefined;
}

export function checkEdges({ lock, atEntry }: Lockfile): Finding[] {
  const findings: Finding[] = [];
  const all = everyPinned(lock).flatMap((from) =>
    from.edges
      .filter((edge) => edge.kind !== 'peer' && !edge.loose && !lock.overridden.has(edge.name))
      .map((edge) => ({ from, edge })),
  );
  for (const [to, incoming] of groupBy(all, ({ edge }) => edge.to)) {
    if (!to) {
      for (const { from, edge } of incoming) {
        if (edge.kind !== 'prod' || from.source.kind === 'link' || from.source.kind === 'bundled') continue;
        findings.push({
          ...atEntry(from),
          code: 'lock-out-of-step',
          detail: edge.name,
          message: `needs ${edge.name}, which has no entry`,
        });
      }
      continue;
    }
    // One dependent may ask for a fork by its address or an alias, and npm then gives it to the others too.
    const substitutes = incoming.map(({ edge }) => {
      const wanted = askedOfRegistry(edge);
      return wanted ? substituteFor(lock, wanted.name, to) : strayedFrom(lock, edge);
    });
    const [substitute] = substitutes;
    if (substitute !== undefined && substitutes.every(Boolean)) {
      const { name, spec } = incoming[0].edge;
      findings.push({
        ...atEntry(to),
        code: 'resolved-mismatch',
        detail: name,
        message: `is ${substitute}, where ${name}@${plainSpec(spec ?? '')} is asked for`,
      });
      continue;
    }
    if (to.source.kind !== 'registry' || to.version === '') continue;
    for (const { from, edge } of incoming) {
      const range = askedOfRegistry(edge)?.version;
      if (range === undefined || to.version === range || satisfies(to.version, range)) continue;
      const asker = from.source.kind === 'link' ? from.name : labelOf(from);
      findings.push({
        ...atEntry(to),
        code: 'lock-out-of-step',
        detail: range,
        message: `is not in the range ${range} that ${asker} asks for`,
      });
    }
  }
  return findings;
}

/** Holds an entry's dependencies to its archive's package.json, which the hash covers and the lockfile only copies. */
export function checkAgainstArchive({ lock, atEntry }: Lockfile, pinned: Pinned, manifest: Fields): Finding[] {
  if (lock.copied?.hasHooks || pinned.patch) return [];
  const bundles = bundlesOf(manifest);
  const edges = new Map(pinned.edges.map((edge) => [edge.name, edge]));
  return asksOf(manifest).flatMap((ask): Finding[] => {
    const { name, kind } = ask;
    const isExempt =
      bundles === true || textsIn(bundles).includes(name) || name in fieldsOrNone(manifest.peerDependencies);
    if (kind !== 'prod' || isExempt || name === pinned.name || lock.overridden.has(name)) return [];
    const edge = edges.get(name);
    if (!edge) {
      const message = `needs ${name} by its archive, which the lockfile leaves out; it may be cut short`;
      return [{ ...atEntry(pinned), code: 'lock-out-of-step', detail: name, message }];
    }
    // Where the lockfile repeats what is asked for, checkEdges has judged it.
    if (!edge.to || edge.loose || plainSpec(edge.spec ?? '\0') === plainSpec(ask.spec)) return [];
    const wanted = askedOfRegistry(ask);
    if (!wanted) return [];
    const other = substituteFor(lock, wanted.name, edge.to);
    if (!other) {
      const { source, version } = edge.to;
      if (source.kind !== 'registry' || version === '' || satisfies(version, wanted.version)) return [];
      const message = `needs ${labelOf(wanted)} by its archive, and is given ${version}`;
      return [{ ...atEntry(pinned), code: 'lock-out-of-step', detail: name, message }];
    }
    return [
      {
        ...atEntry(pinned),
        code: 'resolved-mismatch',
        detail: name,
        message: `needs ${wanted.name} by its archive, and is given ${other}`,
      },
    ];
  });
}

/** The dependencies that an entry has and its archive does not ask for. pnpm and Yarn Berry add such ones themselves. */
export function addedToArchive({ manager }: Lock, { edges }: Pinned, manifest: Fields): string[] {
  if (manager !== 'npm' && manager !== 'yarn-classic') return [];
  const asked = new Set(everyAskOf(manifest).flatMap(({ name, kind }) => (kind === 'dev' ? [] : name)));
  return edges.flatMap(({ name, to }) => (to && to.source.kind !== 'bundled' && !asked.has(name) ? name : []));
}
