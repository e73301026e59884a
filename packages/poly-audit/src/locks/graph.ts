import { type Edge, type Lock, labelOf, type Pinned } from './model.ts';

type Parents = Map<Pinned, Pinned | undefined>;

/** Each package that `tops` need through these edges, with the dependent through which it is nearest. */
export function reachFrom(tops: Iterable<Pinned>, follows: (edge: Edge) => boolean = () => true): Parents {
  const parents: Parents = new Map([...tops].map((top) => [top, undefined]));
  for (const from of parents.keys()) {
    for (const edge of from.edges) if (edge.to && !parents.has(edge.to) && follows(edge)) parents.set(edge.to, from);
  }
  return parents;
}

export const reach = (lock: Lock, follows?: (edge: Edge) => boolean): Parents =>
  reachFrom(lock.projects.values(), follows);

const CHAIN_LENGTH_MAX = 64;

/** Gives the shortest chain of dependents, from a project to the one that asks for the package. */
export function chainsIn(lock: Lock): (pinned: Pinned) => string[] {
  let parents: Parents | undefined;
  return (pinned) => {
    parents ??= reach(lock);
    const chain: string[] = [];
    for (let at = parents.get(pinned); at && chain.length < CHAIN_LENGTH_MAX; at = parents.get(at)) {
      chain.unshift(at.source.kind === 'link' ? at.name : labelOf(at));
    }
    return chain;
  };
}

export const everyPinned = (lock: Lock): Pinned[] => [...lock.projects.values(), ...lock.packages];

/** The projects' folders, and those that they link to. */
export const linkedFolders = (lock: Lock): string[] =>
  everyPinned(lock).flatMap(({ source }) => (source.kind === 'link' ? [source.path] : []));
