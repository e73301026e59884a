// Puts one configuration together: its instances and their initial states, its inputs, and its properties.
import type {
  ConfigurationDecl,
  ConfigurationDescription,
  Ident,
  InstanceDecl,
  InstancePath,
  Module,
} from '@poly-lang/core';
import { prepare } from './expressions.ts';
import type { Member } from './instances.ts';
import { fullName, readMachine } from './machine.ts';
import { type FairGroups, prepareProperty } from './properties.ts';
import type { Cuts } from './quantities.ts';
import type { ConfigurationReference, Reference, State } from './reference.ts';
import { bind, lastName, type Scope } from './scope.ts';
import { compoundTerm, NO_OFFER } from './terms.ts';
import { moduleScope, NO_SELF, refTerm } from './types.ts';
import { positionOf, unexpected, withoutMinusZero } from './values.ts';

interface Instance {
  readonly decl: InstanceDecl;
  readonly name: string;
  readonly machine: string;
  readonly reference: Reference;
}

type Input = ConfigurationDescription['inputs'][number];

export function prepareSystem(module: Module, configuration: ConfigurationDecl, cuts: Cuts): ConfigurationReference {
  const instances = configuration.instances.flatMap((decl) =>
    namesIn(decl).map((name): Instance => {
      const machine = lastName(decl.machine);
      return { decl, name, machine, reference: readMachine(module, machine, { self: name }, cuts).reference };
    }),
  );
  const members = configuration.instances.map((decl) => memberOf(decl, instances));
  const declarations = moduleScope(module, NO_SELF, cuts.starts);
  const named = members.reduce((scope, { name, term }) => bind(scope, name, term), declarations);
  const wiring: Scope = { ...named, instances: { members, initial: [], each: null } };
  const initial = instances.map((instance) => initialState(instance, wiring));

  const spread = (path: InstancePath, action: Ident): Input[] =>
    positionsOf(path, members).map((instance) => ({
      instance,
      action: positionOf(instances[instance].reference.description.actions, action.text),
    }));
  const listed = configuration.inputs.flatMap(({ instance, action }) => spread(instance, action));
  const inputs = listed.filter((input, position) => inputPosition(listed, input) === position);

  const scope: Scope = { ...named, instances: { members, initial, each: null } };
  const groups = fairGroups((path, action) => spread(path, action).map((input) => inputPosition(inputs, input)));
  const properties = configuration.properties.flatMap((property) => prepareProperty(property, scope, groups) ?? []);
  return {
    description: {
      name: fullName(module, configuration.name.text),
      instances: instances.map(({ name, machine }) => ({ name, machine })),
      inputs,
      transit: withoutMinusZero(configuration.transits[0].value),
      properties: properties.map(({ description }) => description),
    },
    instances: instances.map(({ reference }) => reference),
    initial,
    stateProbes: properties.flatMap(({ stateProbes }) => stateProbes ?? []),
  };
}

function namesIn({ name, size }: InstanceDecl): string[] {
  return size === null ? [name.text] : Array.from({ length: size.value }, (_, i) => `${name.text}[${i}]`);
}

function memberOf(decl: InstanceDecl, instances: readonly Instance[]): Member {
  const first = instances.findIndex((instance) => instance.decl === decl);
  const { machine, reference } = instances[first];
  const refs = namesIn(decl).map((name) => refTerm(machine, name));
  const size = decl.size?.value ?? null;
  const term = size === null ? refs[0] : compoundTerm({ kind: 'map', size, keys: null, entry: refs[0].shape }, refs);
  return { name: decl.name.text, first, size, fields: reference.description.fields, term };
}

/** The braces replace the machine's own initial values. */
function initialState({ decl, name, machine, reference }: Instance, wiring: Scope): State {
  const scope: Scope = { ...wiring, self: refTerm(machine, name) };
  return reference.description.fields.map((field, position) => {
    const given = decl.values.find(({ key }) => key.text === field.name);
    if (given === undefined) return reference.initial[position];
    return prepare(given.value, scope, field.shape).evaluate([], NO_OFFER);
  });
}

function positionsOf({ name, index }: InstancePath, members: readonly Member[]): number[] {
  const { first, size } = members[positionOf(members, name.text)];
  return index === '*' ? Array.from({ length: size ?? 1 }, (_, i) => first + i) : [first + (index?.value ?? 0)];
}

function inputPosition(inputs: readonly Input[], { instance, action }: Input): number {
  return inputs.findIndex((input) => input.instance === instance && input.action === action);
}

/** A group that has `g[*].A` is one group for each index of the largest such `g`. Its other members are in each. */
function fairGroups(inputsOf: (path: InstancePath, action: Ident) => number[]): FairGroups {
  return (written) => {
    const members = written.map(({ instance, action, perData }) => {
      const path = instance ?? unexpected(`a fair ${action.text} of no instance`);
      return { inputs: inputsOf(path, action), isSpread: path.index === '*', perData };
    });
    return Array.from({ length: Math.max(...members.map(({ inputs }) => inputs.length)) }, (_, index) =>
      members.flatMap(({ inputs, isSpread, perData }) =>
        (isSpread ? inputs.slice(index, index + 1) : inputs).map((action) => ({ action, perData })),
      ),
    );
  };
}
