// TypeScript types for the JSON that a program takes and gives. A program's names appear only as keys and in string
// literals, so none can clash with a keyword or with another.
import { type EffectDescription, type MachineDescription, type Place, printable, type Shape } from '@poly-lang/core';
import type { TypedConfiguration, TypedMachine } from '@poly-lang/lang';
import { lower } from './lower.ts';

/** By this line a file is known to be ours to replace. */
export const TYPES_HEADING = '// Written by `poly types`. Run it again after changing the program.';

const TUPLE_LENGTH_MAX = 16;
const LINE_LENGTH_MAX = 80;

type Member = readonly [name: string, type: string];

const literal = (text: string): string => `'${printable(text.replace(/[\\']/g, '\\$&'))}'`;
const key = (name: string): string => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name));

function block(members: readonly Member[]): string {
  const lines = members.map(([name, type]) => `\n  ${key(name)}: ${type.replaceAll('\n', '\n  ')};`);
  return lines.length === 0 ? '{}' : `{${lines.join('')}\n}`;
}

function object(members: readonly Member[]): string {
  if (members.length === 0) return 'Record<string, never>';
  const line = `{ ${members.map(([name, type]) => `${key(name)}: ${type}`).join('; ')} }`;
  return line.length > LINE_LENGTH_MAX || line.includes('\n') ? block(members) : line;
}

const placesType = (places: readonly Place[]): string => object(places.map(({ name, shape }) => [name, typeOf(shape)]));

function typeOf(shape: Shape): string {
  switch (shape.kind) {
    case 'bool':
      return 'boolean';
    case 'string':
      return 'string';
    case 'int':
    case 'conf':
      return 'number';
    case 'identity':
      return shape.none ? 'string | null' : 'string';
    case 'record':
      return placesType(shape.fields);
    case 'map': {
      const entry = typeOf(shape.entry);
      if (shape.keys) return object(shape.keys.map((name) => [name, entry]));
      if (shape.size > TUPLE_LENGTH_MAX) return `ReadonlyArray<${entry}>`;
      return `readonly [${Array(shape.size).fill(entry).join(', ')}]`;
    }
    case 'union':
      return shape.constructors
        .map(({ name, fields }) => (fields.length === 0 ? literal(name) : object([[name, placesType(fields)]])))
        .join(' | ');
  }
}

function machineType(machine: TypedMachine): string {
  const { fields, actions, effects } = machine.description;
  const completions = effects.flatMap((effect) => effect.completions);
  const timers = lower(machine).intentForms.filter((form) => form.kind === 'after');
  const runtimeOnly = new Set([...completions, ...timers].map(({ action }) => action));
  const callable = actions
    .filter((_, action) => !runtimeOnly.has(action))
    .map(({ name, params, claims }): Member => {
      const data: Member = ['data', placesType(params)];
      return [name, object([data, ['claims', claims ? placesType(claims) : 'undefined']])];
    });
  return block([
    ['state', placesType(fields)],
    ['actions', block(callable)],
  ]);
}

/** The fields that `ok(r)` reads, each typed as the parameter that it fills. */
function resultPlaces({ actions }: MachineDescription, { completions }: EffectDescription): Place[] {
  return completions.flatMap(({ action, args }) =>
    args.flatMap((arg, at) => (arg.kind === 'result' ? [{ ...actions[action].params[at], name: arg.field }] : [])),
  );
}

/** A field that fills several parameters must fit them all. */
function resultType(places: readonly Place[]): string {
  const names = [...new Set(places.map(({ name }) => name))];
  const members = names.map((field): Member => {
    const types = [...new Set(places.filter(({ name }) => name === field).map(({ shape }) => typeOf(shape)))];
    return [field, types.length === 1 ? types[0] : types.map((type) => `(${type})`).join(' & ')];
  });
  return members.length === 0 ? 'void' : object(members);
}

/** One handler serves every effect of a kind, so it takes the payload of any, and its result serves all. */
function effectsType(machines: readonly MachineDescription[]): string {
  const all = machines.flatMap((machine) => machine.effects.map((effect) => ({ machine, effect })));
  const kinds = [...new Set(all.map(({ effect }) => effect.kind))];
  return block(
    kinds.map((kind) => {
      const alike = all.filter(({ effect }) => effect.kind === kind);
      const data = [...new Set(alike.map(({ effect }) => placesType(effect.params)))].join(' | ');
      const result = resultType(alike.flatMap(({ machine, effect }) => resultPlaces(machine, effect)));
      return [kind, block(Object.entries({ data, result }))];
    }),
  );
}

const handlerAlias = (name: string): string =>
  `export type ${name}<Kind extends keyof Program['effects']> = import('@poly-lang/poly').${name}<
  Program['effects'][Kind]['data'],
  Program['effects'][Kind]['result']
>;`;

/** The text of a `.ts` or `.d.ts` file. The same program always gives the same bytes. */
export function callerTypes(machines: readonly TypedMachine[], configurations: readonly TypedConfiguration[]): string {
  const wirings = configurations.map(({ description: { name, instances } }): Member => {
    return [name, instances.map((instance) => literal(instance.name)).join(' | ') || 'never'];
  });
  const program = block([
    ['machines', block(machines.map((machine) => [machine.description.name, machineType(machine)]))],
    ['effects', effectsType(machines.map(({ description }) => description))],
    ['configurations', block(wirings)],
  ]);
  return `${TYPES_HEADING}

export interface Program ${program}

/** The default export of a handler's file. */
${handlerAlias('Handler')}

/** What \`handle\` takes. */
${handlerAlias('HostHandler')}
`;
}
