// Puts one machine together: its declarations, then its rules and properties, and last its domains, which depend on
// all the rest.
import type { ActionDescription, MachineDecl, Module, Shape } from '@poly-lang/core';
import { withDomains } from './domains.ts';
import { describeEffect } from './effects.ts';
import { offerFromJson, placesFromJson, placesToJson } from './json.ts';
import { constantValue } from './literals.ts';
import { createOutcomes, next } from './outcomes.ts';
import { prepareProperty } from './properties.ts';
import type { Reference, Surroundings } from './reference.ts';
import type { Scope } from './scope.ts';
import type { Handling } from './statements.ts';
import { handlersOf, prepareRules, prepareStep } from './steps.ts';
import { NO_OFFER } from './terms.ts';
import { moduleScope, placesOf, refType } from './types.ts';
import { shapeAs, unexpected } from './values.ts';

/** The module must be one that the compiler accepts. `machineName` is the bare name. */
export function prepareReference(module: Module, machineName: string, surroundings: Surroundings): Reference {
  const machine = machineBehind(module, refType(machineName));
  const constants = moduleScope(module, machineName, surroundings.self);
  const fields = placesOf(machine.fields, constants);
  const actions = describeActions(machine, constants);
  const effects = machine.items
    .filter((item) => item.kind === 'effect')
    .map((item) => describeEffect(item, { ...constants, actions }));
  const scope: Scope = { ...constants, fields, actions, effects };

  const handling: Handling = {
    ...createOutcomes(),
    actionsOf: (ref: Shape) => describeActions(machineBehind(module, shapeAs('identity', ref).type), constants),
  };
  const rules = prepareRules(machine, scope, handling);
  const properties = machine.items.flatMap((item) => prepareProperty(item, scope) ?? []);

  const name = [...module.path.map(({ text }) => text), machineName].join('.');
  const description = withDomains(
    { name, service: machine.service, fields, actions, effects, properties: properties.map((p) => p.description) },
    refType(machineName),
    scope.thresholds,
  );
  return {
    description,
    initial: machine.fields.map(({ initial }, i) => constantValue(initial, constants, fields[i].shape)),
    isTerminal: (state) => rules.terminal.some((row) => row(state, NO_OFFER) !== null),
    step: prepareStep(rules, description.actions, surroundings, handling),
    next,
    stateProbes: properties.flatMap(({ stateProbes }) => stateProbes ?? []),
    stepProbes: properties.flatMap(({ stepProbes }) => stepProbes ?? []),
    stateToJson: (state) => placesToJson(fields, state),
    stateFromJson: (json) => placesFromJson(fields, json) ?? null,
    offerFromJson: (action, data, claims) => offerFromJson(actions, action, data, claims),
  };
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
