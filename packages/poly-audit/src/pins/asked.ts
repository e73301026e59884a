// What a dependency asks for, and what may stand in its place.
import { type PackageId, wantedBy } from '@poly-lang/pins/npm';
import { everyPinned } from '../locks/graph.ts';
import { type Edge, type Lock, labelOf, type Pinned } from '../locks/model.ts';
import { addressOf, hostOf } from '../locks/source.ts';

/** Yarn Berry writes its default protocol before a range. */
export const plainSpec = (spec: string): string => spec.trim().replace(/^npm:(?!@|[^@\s]+@)/, '');

/** The name and range that an edge asks of a registry, if it asks one. */
export function askedOfRegistry({ name, spec }: Edge): PackageId | undefined {
  if (spec === undefined) return undefined;
  const wanted = wantedBy({ name, spec: plainSpec(spec), need: 'required' });
  // `npm:other` with no range is an alias that reads like a tag.
  return wanted.onRegistry && !/^npm:[a-z][^@]*$/i.test(spec) ? wanted : undefined;
}

/** What stands in the place of the registry's package of that name, if something does. */
export function substituteFor(lock: Lock, name: string, to: Pinned): string | undefined {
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

/** Whether an entry's edge picks its package, and does not just take the one that is there. */
export const isChoice = ({ kind, loose }: Edge): boolean => kind !== 'peer' && !loose;

/** A peer is whichever package of that name another dependent has asked for, and that may be a fork. */
export function isAskedByAnother(lock: Lock, dependent: Pinned, { name, to }: Edge): boolean {
  const chooses = (from: Pinned, edge: Edge): boolean =>
    from.source.kind === 'link' || (from.name !== dependent.name && isChoice(edge));
  return everyPinned(lock).some((from) =>
    from.edges.some((edge) => edge.name === name && edge.to?.key === to?.key && chooses(from, edge)),
  );
}
