// A draft cannot pass by giving up a promise. These are the ways of doing so that are sent back.
import type { MachineDecl } from '@poly-lang/core';
import type { StatedProperty } from './properties.ts';

/** The keys are public: `--json` prints them. */
export interface Objection {
  readonly kind: 'dropped' | 'reworded' | 'emptied' | 'no-property';
  readonly property: string | null;
  readonly message: string;
}

export interface Promises {
  readonly machines: readonly MachineDecl[];
  readonly stated: readonly StatedProperty[];
  readonly isVacuous: (property: StatedProperty) => boolean;
}

const actionsOf = ({ items }: MachineDecl): string[] =>
  items.flatMap((item) => (item.kind === 'action' ? [item.name.text] : []));

/** The machines that an earlier one has become. Going by actions, neither a new name nor a decoy with the old one misleads. */
function successorsOf(
  { machine: earlier, neighbours }: StatedProperty,
  machines: readonly MachineDecl[],
): MachineDecl[] {
  const actions = new Set(actionsOf(earlier));
  const likeness = (machine: MachineDecl): number => actionsOf(machine).filter((name) => actions.has(name)).length;
  const others = machines.filter(({ name }) => !neighbours.includes(name.text));
  const candidates = others.length > 0 ? others : machines;
  const most = Math.max(...candidates.map(likeness));
  return candidates.filter((machine) => likeness(machine) === most);
}

/** For each of those machines, the property that stands where `earlier` did: the same one, or else one of its name. */
export function counterpartsOf(
  earlier: StatedProperty,
  { machines, stated }: Promises,
): (StatedProperty | undefined)[] {
  const found = successorsOf(earlier, machines).map((successor) => {
    const own = stated.filter(({ machine }) => machine === successor);
    return own.find(({ meaning }) => meaning === earlier.meaning) ?? own.find(({ name }) => name === earlier.name);
  });
  return found.length > 0 ? found : [undefined];
}

function evasionOf(
  earlier: StatedProperty,
  now: StatedProperty | undefined,
  draft: Promises,
): Objection['kind'] | undefined {
  if (!now) return 'dropped';
  if (now.meaning !== earlier.meaning) return 'reworded';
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
