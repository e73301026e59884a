// A draft cannot pass by giving up a promise. These are the ways of doing so that are sent back.
import { covers, type Owner } from './meaning.ts';
import type { StatedProperty } from './properties.ts';

/** The keys are public: `--json` prints them. */
export interface Objection {
  readonly kind: 'dropped' | 'reworded' | 'emptied' | 'no-property';
  readonly property: string | null;
  readonly message: string;
}

export interface Promises {
  readonly owners: readonly Owner[];
  readonly stated: readonly StatedProperty[];
  readonly isVacuous: (property: StatedProperty) => boolean;
}

/** What it is known by, whatever it is called: its actions, or its instances and their machines. */
const partsOf = (owner: Owner): string[] =>
  owner.kind === 'machine'
    ? owner.items.flatMap((item) => (item.kind === 'action' ? [item.name.text] : []))
    : owner.instances.flatMap(({ name, machine }) => [name, ...machine].map(({ text }) => text));

/** What an earlier machine or configuration has become. Neither a new name nor a decoy with the old one misleads. */
function successorsOf({ owner: earlier, neighbours }: StatedProperty, owners: readonly Owner[]): Owner[] {
  const parts = new Set(partsOf(earlier));
  const likeness = (owner: Owner): number => partsOf(owner).filter((name) => parts.has(name)).length;
  const alike = owners.filter(({ kind }) => kind === earlier.kind);
  const others = alike.filter(({ name }) => !neighbours.includes(name.text));
  const candidates = others.length > 0 ? others : alike;
  const most = Math.max(...candidates.map(likeness));
  return candidates.filter((owner) => likeness(owner) === most);
}

/** For each of those, the property that stands where `earlier` did: one that says as much, or else one of its name. */
export function counterpartsOf(earlier: StatedProperty, { owners, stated }: Promises): (StatedProperty | undefined)[] {
  const found = successorsOf(earlier, owners).map((successor) => {
    const own = stated.filter(({ owner }) => owner === successor);
    return own.find(({ meaning }) => covers(meaning, earlier.meaning)) ?? own.find(({ name }) => name === earlier.name);
  });
  return found.length > 0 ? found : [undefined];
}

function evasionOf(
  earlier: StatedProperty,
  now: StatedProperty | undefined,
  draft: Promises,
): Objection['kind'] | undefined {
  if (!now) return 'dropped';
  if (!covers(now.meaning, earlier.meaning)) return 'reworded';
  return draft.isVacuous(now) ? 'emptied' : undefined;
}

export function objectionsTo(draft: Promises, broken: readonly StatedProperty[]): Objection[] {
  const objections = broken.flatMap((earlier): Objection[] => {
    const { name } = earlier;
    const kind = counterpartsOf(earlier, draft)
      .map((now) => evasionOf(earlier, now, draft))
      .find(Boolean);
    const deed = kind === 'emptied' ? `made ${name} vacuous` : `${kind} ${name}`;
    return kind ? [{ kind, property: name, message: `it ${deed}, which the check had broken.` }] : [];
  });
  if (!draft.stated.some(({ readsMachine }) => readsMachine)) {
    const message = 'it has no property about its machine, so the check proves little.';
    objections.push({ kind: 'no-property', property: null, message });
  }
  return objections;
}
