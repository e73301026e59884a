// Whether each entry is what its dependents ask for.
import { satisfies } from '@poly-lang/pins/npm';
import { groupBy } from '../collections.ts';
import type { Finding } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { everyPinned } from '../locks/graph.ts';
import { type Edge, type Lock, labelOf } from '../locks/model.ts';
import { isCommit, type Source, sourceOf } from '../locks/source.ts';
import { nameOf } from '../project/paths.ts';
import { askedOfRegistry, isAskedByAnother, plainSpec, substituteFor } from './asked.ts';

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

/** The peers that are another package than their name says, where no dependent asks for that one. */
export function checkPeers({ lock, atEntry }: Lockfile): Finding[] {
  if (lock.copied?.hasHooks) return [];
  const findings: Finding[] = [];
  for (const from of lock.packages) {
    for (const edge of from.edges) {
      const { name, spec, to } = edge;
      const isPeer = lock.manager === 'pnpm' ? edge.loose : edge.kind === 'peer';
      if (!isPeer || !to || lock.overridden.has(name)) continue;
      const wanted = spec === undefined ? name : askedOfRegistry(edge)?.name;
      const substitute = wanted && substituteFor(lock, wanted, to);
      if (!substitute || isAskedByAnother(lock, from, edge)) continue;
      const message = `is ${substitute}, where the peer ${name} is asked for`;
      findings.push({ ...atEntry(to), code: 'resolved-mismatch', detail: name, message });
    }
  }
  return findings;
}
