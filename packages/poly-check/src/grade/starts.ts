// Where a machine's runs begin. Alone, one whose `Ref`s are all `none` may do nothing, so its instances count too.
import type { Place, Shape } from '@poly-lang/core';
import { type Analysis, SELF, type TypedConfiguration, type TypedMachine } from '@poly-lang/lang';
import { type Offer, prepareConfiguration, type State } from '@poly-lang/ref';
import { rowsOf } from '../machine/domains.ts';

export type Program = Extract<Analysis, { ok: true }>;

export interface Start {
  /** Finds the machine in the program, or in a mutant of it. */
  readonly machineIn: (program: Program) => TypedMachine;
  readonly instance?: string;
  readonly self: string;
  readonly initial: State;
  /** The original's. A mutant has no new constant, so these stand for all of its amounts and confidences too. */
  readonly offers: readonly Offer[];
}

/** The places, with each `Ref` standing for `none` and the instances of its machine. */
function among(places: readonly Place[], configuration: TypedConfiguration): Place[] {
  function narrowed(shape: Shape): Shape {
    switch (shape.kind) {
      case 'identity': {
        if (!shape.type.startsWith('Ref<')) return shape;
        const instances = configuration.description.instances.filter(({ machine }) => shape.type === `Ref<${machine}>`);
        const values = [...instances.map(({ name }) => name), ...(shape.none ? [null] : [])];
        return { kind: 'string', check: { kind: 'values', values, disclosed: false } };
      }
      case 'record':
        return { ...shape, fields: among(shape.fields, configuration) };
      case 'map':
        return { ...shape, entry: narrowed(shape.entry) };
      case 'union': {
        const constructors = shape.constructors.map((each) => ({ ...each, fields: among(each.fields, configuration) }));
        return { ...shape, constructors };
      }
      default:
        return shape;
    }
  }
  return places.map(({ name, shape }) => ({ name, shape: narrowed(shape) }));
}

function offersTo({ description }: TypedMachine, configuration?: TypedConfiguration): Offer[] {
  const rows = (places: readonly Place[]): State[] => rowsOf(configuration ? among(places, configuration) : places);
  return description.actions.flatMap(({ params, claims }, action) => {
    const claimed = claims ? rows(claims) : [null];
    return rows(params).flatMap((data) => claimed.map((each) => ({ action, data, claims: each })));
  });
}

export function startsIn({ machines, configurations, parsed }: Program): Start[] {
  const alone = machines.map(
    (machine, at): Start => ({
      machineIn: (program) => program.machines[at],
      self: SELF,
      initial: machine.initial,
      offers: offersTo(machine),
    }),
  );
  const wired = configurations.flatMap((configuration, position) => {
    const { initial } = prepareConfiguration(parsed, configuration.name);
    return configuration.instances.flatMap(({ machine }, at): Start[] => {
      const { name } = configuration.description.instances[at];
      return [
        {
          machineIn: (program) => program.configurations[position].instances[at].machine,
          instance: `${name} in ${configuration.description.name}`,
          self: name,
          initial: initial[at],
          offers: offersTo(machine, configuration),
        },
      ];
    });
  });
  return [...alone, ...wired];
}
