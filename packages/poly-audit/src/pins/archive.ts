// Holds an entry to its archive's package.json, which the hash covers and the lockfile only copies.
import { type Fields, fieldsOrNone } from '@poly-lang/pins/files';
import { plainVersion, satisfies } from '@poly-lang/pins/npm';
import { labelIn } from '../archives/contents.ts';
import type { Finding, Tally } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { type Ask, asksOf, bundlesOf, everyAskOf } from '../locks/manifest.ts';
import { type Lock, labelOf, type Pinned } from '../locks/model.ts';
import { textOrNone, textsIn } from '../project/documents.ts';
import { askedOfRegistry, isAskedByAnother, isChoice, plainSpec, substituteFor } from './asked.ts';

type Fault = Pick<Finding, 'code' | 'message'>;

function isArchiveOf({ source, name, version }: Pinned, manifest: Fields): boolean {
  const hasVersion = version === '' || plainVersion(textOrNone(manifest.version) ?? '') === plainVersion(version);
  // Only a registry promises that the name which is asked for is the one inside.
  if (source.kind === 'registry') return hasVersion && manifest.name === name;
  return hasVersion || manifest.version === undefined || source.kind === 'copy';
}

function faultOf(lock: Lock, pinned: Pinned, ask: Ask, isPeer: boolean): Fault | undefined {
  const { name } = ask;
  const edge = pinned.edges.findLast((each) => each.name === name);
  if (!edge && ask.kind === 'prod' && !isPeer) {
    const message = `needs ${name} by its archive, which the lockfile leaves out; it may be cut short`;
    return { code: 'lock-out-of-step', message };
  }
  if (!edge?.to) return undefined;
  const isRepeated =
    !edge.loose && (isPeer || edge.kind !== 'peer') && plainSpec(edge.spec ?? '\0') === plainSpec(ask.spec);
  // What the lockfile repeats has been judged with its other edges.
  const wanted = isRepeated ? undefined : askedOfRegistry(ask);
  if (!wanted) return undefined;
  // An edge of npm's is loose only by the lockfile's word that it is bundled, which this archive denies.
  const isShared = isPeer || (edge.loose && lock.manager !== 'npm');
  const other = substituteFor(lock, wanted.name, edge.to);
  if (other) {
    // Two entries that are each said to choose the fork would vouch for one another.
    if (isShared && !isChoice(edge) && isAskedByAnother(lock, pinned, edge)) return undefined;
    return { code: 'resolved-mismatch', message: `needs ${wanted.name} by its archive, and is given ${other}` };
  }
  const { source, version } = edge.to;
  if (isShared || source.kind !== 'registry' || version === '' || satisfies(version, wanted.version)) return undefined;
  return { code: 'lock-out-of-step', message: `needs ${labelOf(wanted)} by its archive, and is given ${version}` };
}

function checkDependencies(
  { lock, atEntry }: Lockfile,
  pinned: Pinned,
  needs: Fields,
  bundles: unknown,
  tally: Tally,
): void {
  if (lock.copied?.hasHooks || pinned.patch || bundles === true) return;
  const exempt = [pinned.name, ...textsIn(bundles)];
  const peers = fieldsOrNone(needs.peerDependencies);
  for (const ask of asksOf(needs)) {
    if (exempt.includes(ask.name) || lock.overridden.has(ask.name)) continue;
    const fault = faultOf(lock, pinned, ask, Object.hasOwn(peers, ask.name));
    if (fault) tally.findings.push({ ...atEntry(pinned), ...fault, detail: ask.name });
  }
}

/** The dependencies that an entry has and its archive does not ask for. pnpm and Yarn Berry add such ones themselves. */
function addedToArchive({ manager }: Lock, { edges }: Pinned, needs: Fields): string[] {
  if (manager !== 'npm' && manager !== 'yarn-classic') return [];
  const asked = new Set(everyAskOf(needs).map(({ name }) => name));
  return edges.flatMap(({ name, to }) => (to && to.source.kind !== 'bundled' && !asked.has(name) ? name : []));
}

/** Others may load what is installed under a name, so an entry may not choose a fork that its archive has no word of. */
function checkAddedForks({ lock, atEntry }: Lockfile, pinned: Pinned, needs: Fields, tally: Tally): void {
  if (lock.copied?.hasHooks || lock.copied?.hasExtensions || pinned.patch) return;
  for (const edge of pinned.edges) {
    const { name, to } = edge;
    const fork = to && !lock.overridden.has(name) && substituteFor(lock, name, to);
    if (!fork || everyAskOf(needs).some((ask) => ask.name === name)) continue;
    // An edge that asks for the name itself, as pnpm's peers do, has been judged with the other edges.
    if (edge.spec === undefined ? edge.loose : askedOfRegistry(edge)?.name === name) continue;
    const message = `does not need ${name} by its archive, and is given ${fork} under that name`;
    tally.findings.push({ ...atEntry(pinned), code: 'resolved-mismatch', detail: name, message });
  }
}

export function checkAgainstArchive(lockfile: Lockfile, pinned: Pinned, manifest: Fields, tally: Tally): void {
  if (!isArchiveOf(pinned, manifest)) {
    const message = `is pinned to an archive that holds ${labelIn(manifest)}`;
    tally.findings.push({ ...lockfile.atEntry(pinned), code: 'archive-identity', message });
    return;
  }
  const { dependencies, optionalDependencies, peerDependencies } = manifest;
  const needs = { dependencies, optionalDependencies, peerDependencies };
  checkDependencies(lockfile, pinned, needs, bundlesOf(manifest), tally);
  checkAddedForks(lockfile, pinned, needs, tally);
  // No finding, since a registry's record of a package, which the lockfile copies, may differ from its archive.
  for (const name of addedToArchive(lockfile.lock, pinned, needs))
    tally.notes.push(`${lockfile.path} says that ${labelOf(pinned)} needs ${name}, and its archive does not.`);
}
