// A draft cannot pass by giving up a promise. These are the ways of doing so that are sent back.
import type { MachineDecl } from '@poly-lang/core';
import type { StatedProperty } from './properties.ts';

/** The keys are public: `--json` prints them. */
export interface Objection {
  readonly kind: 'dropped' | 'reworded' | 'no-property';
  readonly property: string | null;
  readonly message: string;
}

const actionsOf = ({ items }: MachineDecl): string[] =>
  items.flatMap((item) => (item.kind === 'action' ? [item.name.text] : []));

/** The machine that an earlier one has become. Going by actions first, a new name or a decoy with the old one does not mislead. */
function successorOf(earlier: MachineDecl, machines: readonly MachineDecl[]): MachineDecl | undefined {
  const actions = new Set(actionsOf(earlier));
  const likeness = (machine: MachineDecl): number =>
    2 * actionsOf(machine).filter((name) => actions.has(name)).length + Number(machine.name.text === earlier.name.text);
  return machines.toSorted((a, b) => likeness(b) - likeness(a))[0];
}

/** The property of this draft that stands where `earlier` did: the same one, or else one of its name. */
export function counterpartOf(
  earlier: StatedProperty,
  machines: readonly MachineDecl[],
  stated: readonly StatedProperty[],
): StatedProperty | undefined {
  const successor = successorOf(earlier.machine, machines);
  const own = stated.filter(({ machine }) => machine === successor);
  return own.find(({ meaning }) => meaning === earlier.meaning) ?? own.find(({ name }) => name === earlier.name);
}

export function objectionsTo(
  machines: readonly MachineDecl[],
  stated: readonly StatedProperty[],
  broken: readonly StatedProperty[],
): Objection[] {
  const objections = broken.flatMap((earlier): Objection[] => {
    const now = counterpartOf(earlier, machines, stated);
    if (now?.meaning === earlier.meaning) return [];
    const kind = now ? 'reworded' : 'dropped';
    return [{ kind, property: earlier.name, message: `it ${kind} ${earlier.name}, which the check had broken.` }];
  });
  if (!stated.some(({ readsMachine }) => readsMachine)) {
    const message = 'it has no property about its machine, so the check proves little.';
    objections.push({ kind: 'no-property', property: null, message });
  }
  return objections;
}
