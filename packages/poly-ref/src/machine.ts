// Puts one machine together: its declarations, then its rules and properties, and last its domains, which depend on
// all the rest.
import type { ActionDescription, MachineDecl, Module, Shape } from '@poly-lang/core';
import { withDomains } from './domains.ts';
import { describeEffect } from './effects.ts';
import { offerFromJson, placesFromJson, placesToJson } from './json.ts';
import { constantValue } from './literals.ts';
import { createOutcomes, next } from './outcomes.ts';
import { type FairGroups, prepareProperty } from './properties.ts';
import type { Cuts } from './quantities.ts';
import type { Reference, Surroundings } from './reference.ts';
import { runRows } from './rows.ts';
import { homeOf, type Scope } from './scope.ts';
import type { Handling } from './statements.ts';
import { handlersOf, prepareRules, prepareStep } from './steps.ts';
import { NO_OFFER } from './terms.ts';
import { moduleScope, placesOf, refTerm, refType } from './types.ts';
import { positionOf, shapeAs, unexpected } from './values.ts';

/** The machine, and the scope that its handlers were read in. */
export function readMachine(
  module: Module,
  machineName: string,
  surroundings: Surroundings,
  { starts, payloadThresholds }: Cuts,
): { reference: Reference; scope: Scope } {
  const machine = machineBehind(module, refType(machineName));
  const constants = inside(machine, moduleScope(module, refTerm(machineName, surroundings.self), starts));
  const fields = placesOf(machine.fields, constants);
  const actions = describeActions(machine, constants);
  const effects = machine.items
    .filter((item) => item.kind === 'effect')
    .map((item) => describeEffect(item, { ...constants, actions }));
  const scope: Scope = { ...constants, fields, actions, effects };
  for (const { name, shape } of scope.home === '' ? effects.flatMap(({ params }) => params) : []) {
    if (shape.kind === 'conf') scope.thresholds.set(shape, [...(payloadThresholds.get(name) ?? [])]);
  }

  const handling: Handling = {
    ...createOutcomes(),
    actionsOf: (ref: Shape) => {
      const receiver = machineBehind(module, shapeAs('identity', ref).type);
      return describeActions(receiver, inside(receiver, constants));
    },
  };
  const rules = prepareRules(machine, scope, handling);
  const fairGroups: FairGroups = (group) => [
    group.map(({ action, perData }) => ({ action: positionOf(actions, action.text), perData })),
  ];
  const properties = machine.items.flatMap((item) => prepareProperty(item, scope, fairGroups) ?? []);

  const name = fullName(module, machineName);
  const description = withDomains(
    { name, service: machine.service, fields, actions, effects, properties: properties.map((p) => p.description) },
    refType(machineName),
    scope,
  );
  const reference: Reference = {
    description,
    initial: machine.fields.map(({ initial }, i) => constantValue(initial, constants, fields[i].shape)),
    isTerminal: (state) => runRows(rules.terminal, state, NO_OFFER) !== null,
    step: prepareStep(rules, description.actions, surroundings, handling),
    next,
    stateProbes: properties.flatMap(({ stateProbes }) => stateProbes ?? []),
    stepProbes: properties.flatMap(({ stepProbes }) => stepProbes ?? []),
    stateToJson: (state) => placesToJson(fields, state),
    stateFromJson: (json) => placesFromJson(fields, json) ?? null,
    offerFromJson: (action, data, claims) => offerFromJson(actions, action, data, claims),
  };
  return { reference, scope };
}

export function moduleName({ path }: Module): string {
  return path.map(({ text }) => text).join('.');
}

/** The name of a used module's declaration already has that module in it. */
export function fullName(module: Module, name: string): string {
  return homeOf(name) === '' ? `${moduleName(module)}.${name}` : name;
}

function inside({ name, items }: MachineDecl, scope: Scope): Scope {
  return { ...scope, home: homeOf(name.text), functions: items.filter((item) => item.kind === 'def') };
}

function machineBehind({ decls }: Module, ref: string): MachineDecl {
  const machines = decls.filter((decl) => decl.kind === 'machine');
  return machines.find(({ name }) => refType(name.text) === ref) ?? unexpected(ref);
}

function describeActions(machine: MachineDecl, scope: Scope): ActionDescription[] {
  const handlers = handlersOf(machine);
  return machine.items
    .filter((item) => item.kind === 'action')
    .map(({ name, params }) => {
      const handler = handlers.get(name.text);
      return {
        name: name.text,
        params: placesOf(params, scope),
        claims: handler?.by ? shapeAs('record', scope.types.shapeOf(handler.by.claims.text)).fields : null,
        handled: handler !== undefined,
      };
    });
}
