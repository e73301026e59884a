import {
  type ActionDescription,
  type Field,
  type HandlerItem,
  type Ident,
  type Item,
  type MachineDescription,
  misfit,
  type Place,
  type Property,
  showDomain,
  showValue,
  type Value,
} from '@poly-lang/core';
import { tryDefinitions } from './definitions.ts';
import { confPoints, domainSize, placer } from './domains.ts';
import { typeEffect } from './effects.ts';
import { condition, constantOf } from './expressions.ts';
import { checkOfferLimits } from './offer-limits.ts';
import { chargeForTypes, itemsOf, type Outline, recordOf, requireFinite } from './outline.ts';
import { checkPaths } from './paths.ts';
import { typeProperty } from './properties.ts';
import { cutAtSoughtValues, stretchesOf } from './quantities.ts';
import { distinct, homeOf, newScope, positionOf, report, reportUnknown, type Unit } from './scope.ts';
import { type MachineScope, reasonOf, typeBlock } from './statements.ts';
import type { TypedBlock, TypedMachine } from './tree.ts';
import { type Member, measure, staticType, type Type, UNKNOWN } from './type.ts';

interface TypedHandler {
  readonly item: HandlerItem;
  readonly claims: readonly Member[] | null;
  readonly body: TypedBlock;
  readonly unrolledSize: number;
}

const isProperty = (item: Item): item is Property =>
  !['terminal', 'guard', 'action', 'handler', 'effect', 'def'].includes(item.kind);

function initialValue(scope: MachineScope, { initial }: Field, { name, shape }: Member): Value {
  const value = constantOf(scope, initial, shape);
  if (value === undefined) return null;
  for (const within of ['type', 'domain'] as const) {
    const part = misfit({ name, shape, value }, within);
    if (!part) continue;
    const message = `\`${part.name}\` starts as ${showValue(part.shape, part.value)}, outside its ${within} ${showDomain(part.shape, within)}`;
    report(
      scope.unit,
      'PL1201',
      { text: name, span: initial.span },
      message,
      `start inside the ${within}, or widen it.`,
    );
  }
  return value;
}

function claimsType(unit: Unit, name: Ident): Type {
  const decl = unit.typeDecls.get(name.text);
  if (decl?.kind !== 'claims') {
    const known = [...unit.typeDecls.values()].flatMap((each) => (each.kind === 'claims' ? [each.name.text] : []));
    return reportUnknown(unit, name, '`claims` declaration', known).type;
  }
  const type = unit.typeNamed(name);
  if (type.kind === 'record') requireFinite(unit, decl.fields, type.fields);
  return type;
}

function typeHandler(outer: MachineScope, item: HandlerItem, action: number): TypedHandler {
  const { unit, machine, tally } = outer;
  const { params } = machine.actions[action];
  const listed = item.params?.map((name) =>
    positionOf(unit, name, `parameter of \`${item.action.text}\` called`, params),
  );
  if (
    listed &&
    !listed.includes(-1) &&
    (listed.length !== params.length || listed.some((position, at) => position !== at))
  ) {
    const hint = `write \`on ${item.action.text}(${params.map(({ name }) => name).join(', ')})\`, or leave the list out.`;
    report(unit, 'PL1201', item, "this list must repeat the action's parameters in order", hint);
  }
  const type = item.by ? claimsType(unit, item.by.claims) : UNKNOWN;
  const bindings = item.by && {
    name: item.by.name,
    value: { kind: 'claims', type: staticType(type), action } as const,
    outer: null,
    used: false,
  };
  const scope: MachineScope = { ...outer, setting: 'handler', action, bindings };
  chargeForTypes(scope, item, [{ name: '', shape: type }]);
  const sizeBefore = tally.unrolledSize;
  const body = typeBlock(scope, item.body);
  checkPaths(scope, item.action, body);
  const claims = item.by && type.kind === 'record' ? type.fields : null;
  return { item, claims, body, unrolledSize: tally.unrolledSize - sizeBefore };
}

/** The result is to be called once every machine has been typed, since each may cut the stretches of a quantity. */
export function typeMachine(
  unit: Unit,
  modulePath: string,
  { decl, signature, ...declared }: Outline,
): () => TypedMachine {
  const scope: MachineScope = { ...newScope(unit, signature), machine: signature };
  const { tally } = scope;
  tryDefinitions(scope);
  const initial = declared.fields.map((field, at) => initialValue(scope, field, signature.fields[at]));

  const handlers: (TypedHandler | undefined)[] = signature.actions.map(() => undefined);
  for (const item of distinct(unit, itemsOf(decl, 'handler'), 'the handler of', ({ action }) => action)) {
    const action = positionOf(unit, item.action, 'action', signature.actions);
    if (action >= 0) handlers[action] = typeHandler(scope, item, action);
  }
  const handled = new Set(itemsOf(decl, 'handler').map(({ action }) => action.text));
  const effects = declared.effects.map((effect, at) => typeEffect(scope, effect, signature.effects[at], handled));

  let sizePerStep = 1;
  let sizePerState = 0;
  const metered = <Result>(perStep: boolean, type: () => Result): Result => {
    const before = tally.unrolledSize;
    const result = type();
    if (perStep) sizePerStep += tally.unrolledSize - before;
    else sizePerState += tally.unrolledSize - before;
    return result;
  };
  const [ending] = distinct(unit, itemsOf(decl, 'terminal'), 'the item', ({ span }) => ({ text: 'terminal', span }));
  const terminal = ending ? metered(true, () => condition({ ...scope, setting: 'terminal' }, ending.condition)) : null;
  const guards = itemsOf(decl, 'guard').map((guard) => ({
    condition: metered(true, () => condition({ ...scope, setting: 'guard' }, guard.condition)),
    reason: reasonOf(scope, guard.reason),
  }));
  const propertyItems = distinct(unit, decl.items.filter(isProperty), 'the property', ({ name }) => name);
  const properties = propertyItems.map((item) =>
    metered(!['invariant', 'reachable', 'liveness'].includes(item.kind), () => typeProperty(scope, item)),
  );

  cutAtSoughtValues(scope);

  return () => {
    const carried = signature.actions.map(({ params }, at) => [...params, ...(handlers[at]?.claims ?? [])]);
    const watched = properties.flatMap(({ watches }) => watches ?? []);
    const places = placer({
      machine: signature.name,
      fields: signature.fields,
      carried,
      watched,
      stretches: (quantity, range) => stretchesOf(unit, quantity, range),
    });
    const actions = signature.actions.map(({ name, params }, action): ActionDescription => {
      const claims = handlers[action]?.claims;
      const withPoints = places(params, 'param').map((place, param) => {
        if (place.shape.kind !== 'conf') return place;
        const compared = tally.comparisons.filter((each) => each.action === action && each.param === param);
        return {
          ...place,
          shape: { ...place.shape, points: confPoints(compared.map(({ thousandths }) => thousandths)) },
        };
      });
      return {
        name,
        params: withPoints,
        claims: claims ? places(claims, 'claims') : null,
        handled: handlers[action] !== undefined,
      };
    });
    function withPayloadPoints(place: Place): Place {
      const compared = place.shape.kind === 'conf' && !homeOf(signature.name) && unit.payloadPoints.get(place.name);
      return compared ? { ...place, shape: { kind: 'conf', points: confPoints(compared) } } : place;
    }
    const description: MachineDescription = {
      name: homeOf(signature.name) ? signature.name : `${modulePath}.${signature.name}`,
      service: decl.service,
      fields: places(signature.fields, 'state'),
      actions,
      effects: effects.map((effect, at) => ({
        ...effect,
        params: places(signature.effects[at].params, 'state').map(withPayloadPoints),
      })),
      properties: properties.map((property) => property.description),
    };
    const costs = actions.map(({ params, claims }, at) => ({
      where: declared.actions[at],
      offers: domainSize([...params, ...(claims ?? [])]),
      parts: measure(recordOf(carried[at])).parts - 1,
      size: sizePerStep + (handlers[at]?.unrolledSize ?? 0),
    }));
    return {
      name: signature.name,
      description,
      spans: {
        machine: decl.span,
        actions: declared.actions.map((action, at) => (handlers[at]?.item ?? action).span),
        effects: declared.effects.map(({ span }) => span),
        properties: propertyItems.map(({ span }) => span),
      },
      initial,
      terminal,
      guards,
      handlers: handlers.map((handler) => handler?.body ?? null),
      stateProbes: properties.flatMap(({ stateProbes }) => stateProbes ?? []),
      stepProbes: properties.flatMap(({ stepProbes }) => stepProbes ?? []),
      workPerState: sizePerState + checkOfferLimits(unit, costs),
    };
  };
}
