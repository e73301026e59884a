// A configuration in another file can start a governed machine in a state that it never reaches alone. Its wiring was
// typed without the policy, so the machine is searched alone from each such state.
import { type Place, partsOf, type Shape, unionParts, unionValue, type Value } from '@poly-lang/core';
import { SELF } from '@poly-lang/lang';
import type { Governed } from '@poly-lang/lang/policy';
import { prepareConfiguration } from '@poly-lang/ref';
import type { Analyzed } from '../check-sources.ts';
import { standIn } from '../machine/domains.ts';

export interface Start {
  /** Its position among the governed machines. */
  readonly machine: number;
  readonly values: readonly Value[];
  /** As `big in fleet.rich`. */
  readonly name: string;
}

/** With stand-ins for the instances that it names. */
function alone(fields: readonly Place[], values: readonly Value[], own: string): Value[] {
  const others = new Map<string, Value[]>();
  const inRow = (places: readonly Place[], row: readonly Value[]): Value[] =>
    places.map(({ shape }, at) => convert(shape, row[at]));
  function convert(shape: Shape, value: Value): Value {
    if (shape.kind === 'record') return inRow(shape.fields, value as Value[]);
    if (shape.kind === 'map') return (value as Value[]).map((entry) => convert(shape.entry, entry));
    if (shape.kind === 'union') {
      const [tag, payload] = unionParts(value);
      return unionValue(shape, tag, inRow(shape.constructors[tag].fields, payload));
    }
    if (shape.kind !== 'identity' || value === null) return value;
    if (value === own) return SELF;
    const known = [...new Set([...(others.get(shape.type) ?? []), value])];
    others.set(shape.type, known);
    return standIn(known.indexOf(value));
  }
  return inRow(fields, values);
}

/** `users` are the other files that use the governed one. */
export function startsIn({ machines }: Governed, users: readonly Analyzed[]): Start[] {
  const starts = new Map<string, Start>();
  for (const user of users) {
    if (!user.ok) continue;
    for (const { name, description, instances } of user.configurations) {
      const positions = instances.map(({ machine: used }) =>
        machines.findIndex(
          ({ machine, effects }) =>
            effects.length > 0 && used.name === machine.description.name && used.name !== machine.name,
        ),
      );
      if (positions.every((position) => position < 0)) continue;
      const { initial } = prepareConfiguration(user.parsed, name);
      for (const [at, machine] of positions.entries()) {
        if (machine < 0) continue;
        const [own, typed] = [description.instances[at].name, machines[machine].machine];
        const values = alone(typed.description.fields, initial[at], own);
        const key = JSON.stringify([machine, values]);
        if (!starts.has(key) && key !== JSON.stringify([machine, typed.initial]))
          starts.set(key, { machine, values, name: `${own} in ${description.name}` });
      }
    }
  }
  return [...starts.values()];
}

function quantitiesIn(shape: Shape, value: Value): [string, number[]][] {
  if (shape.kind === 'int') return shape.quantity ? [[shape.quantity, [value as number]]] : [];
  return partsOf(shape, value).flatMap((part) => quantitiesIn(part.shape, part.value));
}

/** The amounts that they start with, which must be among those that are explored. */
export const amountsIn = ({ machines }: Governed, starts: readonly Start[]): [string, number[]][] =>
  starts.flatMap(({ machine, values }) =>
    machines[machine].machine.description.fields.flatMap(({ shape }, at) => quantitiesIn(shape, values[at])),
  );
