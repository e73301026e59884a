// A configuration is typed and lowered as one more machine, its watcher. The watcher's fields are what the
// configuration reads of its instances, its properties are the configuration's, and its one action writes the
// initial values that the braces give.
import {
  type ConfigurationDecl,
  type ConfigurationDescription,
  type Expr,
  type Item,
  type Module,
  type Property,
  type Shape,
  type Span,
  type Stmt,
  showPath,
  unionValue,
  type Value,
} from '@poly-lang/core';
import { placer } from '../types/domains.ts';
import type { Outline } from '../types/outline.ts';
import { distinct, positionOf, report, type Unit, withinLimits } from '../types/scope.ts';
import type { TypedMachine } from '../types/tree.ts';
import { identity, type Member } from '../types/type.ts';
import { indexesOf, instanceName, type Party, partiesOf } from './instances.ts';
import { createRewriter, IN_A_PROPERTY, type Rewriter, type View } from './rewrite.ts';
import { fairGroupsOf, inputsOf, transitOf } from './wiring.ts';

export type { View };

export interface TypedConfiguration {
  /** Without the module's path. */
  readonly name: string;
  readonly span: Span;
  readonly description: ConfigurationDescription;
  /** For each instance: its machine, where it is declared, and its group's name if it is in one. */
  readonly instances: readonly { readonly machine: TypedMachine; readonly span: Span; readonly group: string | null }[];
  readonly watcher: TypedMachine;
  /** One for each field of the watcher. */
  readonly views: readonly View[];
  /** How many stand-ins an identity type has among all the instances together. */
  readonly standInsOf: (type: string) => number;
}

export interface Configurations {
  /** To be typed after the program's own machines. */
  readonly outlines: readonly Outline[];
  /** Tells the watchers apart from the module's own machines, once all are typed without an error. */
  readonly finish: (typed: readonly TypedMachine[]) => {
    readonly machines: readonly TypedMachine[];
    readonly configurations: readonly TypedConfiguration[];
  };
}

const START = 'start';

function initialWrites(unit: Unit, party: Party, { fieldFor, rewrite }: Rewriter): Stmt[] {
  return distinct(unit, party.values, 'the field', ({ key }) => key).flatMap(({ key, value }): Stmt[] => {
    const { machine, isGroup } = party;
    const field = machine ? positionOf(unit, key, `field of \`${machine.name}\` called`, machine.fields) : -1;
    if (field < 0) return [];
    const { span } = value;
    const items = indexesOf(party).map((index) => {
      const target: Expr = { kind: 'name', name: fieldFor(party, 'refs', -1), span };
      const self: Expr = isGroup ? { kind: 'index', target, index: { kind: 'int', value: index, span }, span } : target;
      return rewrite(value, { ...IN_A_PROPERTY, self });
    });
    const written = { text: fieldFor(party, 'current', field), span: key.span };
    return [{ kind: 'write', field: written, value: isGroup ? { kind: 'list', items, span } : items[0], span }];
  });
}

function watchedProperty(unit: Unit, property: Property, { rewrite, overOf }: Rewriter): Property[] {
  if (property.kind === 'invariant' || property.kind === 'reachable')
    return [{ ...property, condition: rewrite(property.condition, IN_A_PROPERTY) }];
  if (property.kind !== 'liveness') {
    const message = 'a configuration has only invariants, `reachable` and liveness';
    report(unit, 'PL0001', { text: property.name.text, span: property.span }, message, 'move this into its machine.');
    return [];
  }
  const { forall, from, goal } = property;
  const context = { ...IN_A_PROPERTY, binders: forall ? [forall.binder.text] : [] };
  return [
    {
      ...property,
      forall: forall && { ...forall, over: overOf(forall.over) },
      from: from && rewrite(from, context),
      goal: rewrite(goal, context),
      fair: [],
    },
  ];
}

/** The watcher is lowered with an initial state like any machine, though its state always comes from the instances. */
function anyValueOf(shape: Shape): Value {
  if (shape.kind === 'record') return shape.fields.map((field) => anyValueOf(field.shape));
  if (shape.kind === 'map') return Array(shape.size).fill(anyValueOf(shape.entry));
  if (shape.kind === 'union')
    return unionValue(
      shape,
      0,
      shape.constructors[0].fields.map((field) => anyValueOf(field.shape)),
    );
  return shape.kind === 'string' ? '' : shape.kind === 'identity' ? null : 0;
}

function standInCounter(machines: readonly TypedMachine[]): TypedConfiguration['standInsOf'] {
  // Only how many identities each place holds is read, which its shape tells as well as its type.
  const fields = machines.flatMap(({ description }) => description.fields) as Member[];
  const actions = [...new Set(machines)].flatMap(({ description }) => description.actions);
  const carried = actions.map(({ params, claims }) => [...params, ...(claims ?? [])]) as Member[][];
  const places = placer({ machine: '', fields, carried, watched: [] });
  return (type) => {
    const [{ shape }] = places([{ name: '', shape: identity(type) }], 'state');
    return shape.kind === 'identity' ? shape.standIns : 0;
  };
}

interface Plan {
  readonly outline: Outline;
  readonly finish: (typed: ReadonlyMap<string, TypedMachine>) => TypedConfiguration;
}

function plan(unit: Unit, modulePath: string, decl: ConfigurationDecl): Plan {
  const { span } = decl;
  const parties = partiesOf(unit, decl);
  const inputs = inputsOf(unit, parties, decl);
  const transit = transitOf(unit, decl);
  const rewriter = createRewriter(unit, parties);
  const writes = parties.flatMap((party) => initialWrites(unit, party, rewriter));
  const properties = decl.properties.flatMap((property) => watchedProperty(unit, property, rewriter));
  const fairness = decl.properties.map((property) =>
    (property.kind === 'liveness' ? property.fair : []).flatMap((group) => fairGroupsOf(unit, parties, inputs, group)),
  );

  const name = `configuration ${decl.name.text}`;
  const start = { text: START, span };
  const action = { kind: 'action', name: start, params: [], span } as const;
  const handler: Item = { kind: 'handler', action: start, params: null, by: null, body: writes, span };
  const items = [action, ...(writes.length > 0 ? [handler] : []), ...properties];
  const { fields } = withinLimits(unit, decl.name, { kind: 'record', name: '', fields: rewriter.fields, check: null });
  const outline: Outline = {
    decl: { kind: 'machine', name: { text: name, span }, service: true, version: null, fields: [], items, span },
    signature: { name, fields, actions: [{ name: START, params: [] }], effects: [] },
    fields: [],
    actions: [action],
    effects: [],
  };

  function finish(typed: ReadonlyMap<string, TypedMachine>): TypedConfiguration {
    const machineCalled = (called = ''): TypedMachine => {
      const machine = typed.get(called);
      if (!machine) throw new Error(`the machine ${called} was not typed`);
      return machine;
    };
    const typedWatcher = machineCalled(name);
    const watcher = { ...typedWatcher, initial: typedWatcher.description.fields.map(({ shape }) => anyValueOf(shape)) };
    const instances = parties.flatMap((party) =>
      indexesOf(party).map((index) => ({
        name: instanceName(party, index),
        machine: machineCalled(party.machine?.name),
        span: party.span,
        group: party.isGroup ? party.name : null,
      })),
    );
    const description: ConfigurationDescription = {
      name: `${modulePath}.${decl.name.text}`,
      instances: instances.map((each) => ({ name: each.name, machine: each.machine.name })),
      inputs,
      transit,
      properties: watcher.description.properties.map((property, at) =>
        property.kind === 'liveness' ? { ...property, fair: fairness[at] } : property,
      ),
    };
    return {
      name: decl.name.text,
      span,
      description,
      instances,
      watcher,
      standInsOf: standInCounter(instances.map(({ machine }) => machine)),
      views: rewriter.views.filter((view) => view !== null),
    };
  }
  return { outline, finish };
}

/** Every machine's signature must be in `unit`. */
export function outlineConfigurations(unit: Unit, { path, decls }: Module): Configurations {
  const declared = decls.filter((decl) => decl.kind === 'configuration');
  for (const { name } of declared.filter((decl) => unit.signatures.has(decl.name.text)))
    report(unit, 'PL1002', name, `\`${name.text}\` is also a machine`, 'rename the configuration.');
  const modulePath = showPath(path);
  const plans = distinct(unit, declared, 'the configuration', ({ name }) => name).map((decl) =>
    plan(unit, modulePath, decl),
  );
  return {
    outlines: plans.map(({ outline }) => outline),
    finish(typed) {
      const byName = new Map(typed.map((machine) => [machine.name, machine]));
      const isOwn = ({ name }: TypedMachine): boolean =>
        !name.includes('.') && !plans.some(({ outline }) => outline.signature.name === name);
      return { machines: typed.filter(isOwn), configurations: plans.map(({ finish }) => finish(byName)) };
    },
  };
}
