import {
  type ActionDescription,
  type Field,
  type HandlerItem,
  type Ident,
  type Item,
  LIMITS,
  type MachineDecl,
  type MachineDescription,
  misfit,
  type Place,
  type Property,
  type Span,
  showDomain,
  showValue,
  type Typed,
  type Value,
} from '@poly-lang/core';
import { members } from './declarations.ts';
import { declareFunctions, tryDefinitions } from './definitions.ts';
import { confPoints, domainSize, hasFiniteDomain, placer } from './domains.ts';
import { kindOf, typeEffect } from './effects.ts';
import { condition, constantOf } from './expressions.ts';
import { checkPaths } from './paths.ts';
import { typeProperty } from './properties.ts';
import { CALCULATE_OUTSIDE, cutAtSoughtValues, stretchesOf } from './quantities.ts';
import {
  charge,
  distinct,
  homeOf,
  newScope,
  positionOf,
  report,
  reportOverLimit,
  reportUnknown,
  type Scope,
  type Signature,
  type Unit,
  withinLimits,
} from './scope.ts';
import { type MachineScope, reasonOf, typeBlock } from './statements.ts';
import type { TypedBlock, TypedMachine } from './tree.ts';
import { type Member, measure, type RecordType, staticType, type Type, UNKNOWN } from './type.ts';

type Of<Kind extends Item['kind']> = Extract<Item, { kind: Kind }>;

/** A machine's items by kind, each name once. */
export interface Outline {
  readonly decl: MachineDecl;
  readonly signature: Signature;
  readonly fields: readonly Field[];
  readonly actions: readonly Of<'action'>[];
  readonly effects: readonly Of<'effect'>[];
}

interface TypedHandler {
  readonly item: HandlerItem;
  readonly claims: readonly Member[] | null;
  readonly body: TypedBlock;
  readonly unrolledSize: number;
}

const itemsOf = <Kind extends Item['kind']>({ items }: MachineDecl, kind: Kind): Of<Kind>[] =>
  items.filter((item): item is Of<Kind> => item.kind === kind);

const isProperty = (item: Item): item is Property =>
  !['terminal', 'guard', 'action', 'handler', 'effect', 'def'].includes(item.kind);

const recordOf = (fields: readonly Member[]): RecordType => ({ kind: 'record', name: '', fields, check: null });

function requireFinite(unit: Unit, declared: readonly Typed[], resolved: readonly Member[]): void {
  for (const { name, shape } of resolved) {
    const where = hasFiniteDomain(shape) ? undefined : declared.find((each) => each.name.text === name)?.name;
    const hint = `give each \`int\` and \`string\` in it a domain, as in \`int check 0..3\` or \`string check { "a", "b" }\`, or use a range, or for real amounts a \`quantity\`. ${CALCULATE_OUTSIDE}`;
    if (where) report(unit, 'PL1101', where, `\`${name}\` has no finite domain`, hint);
  }
}

function chargeForTypes(scope: Scope, where: { span: Span }, declared: readonly Member[]): void {
  const { parts, terms } = measure(recordOf(declared));
  charge(scope, where, parts + terms);
}

export function outline(unit: Unit, decl: MachineDecl): Outline {
  const scope = newScope(unit, { name: decl.name.text, fields: [], actions: [], effects: [] });
  declareFunctions(unit, decl);
  const sized = (where: Ident, declared: readonly Typed[], role: 'field' | 'parameter'): readonly Member[] =>
    withinLimits(unit, where, recordOf(members(scope, declared, role))).fields;
  const fields = distinct(unit, decl.fields, 'the field', ({ name }) => name);
  const actions = distinct(unit, itemsOf(decl, 'action'), 'the action', ({ name }) => name);
  const effects = distinct(unit, itemsOf(decl, 'effect'), 'the effect', ({ name }) => name);
  const signature: Signature = {
    name: decl.name.text,
    fields: sized(decl.name, fields, 'field'),
    actions: actions.map(({ name, params }) => ({ name: name.text, params: sized(name, params, 'parameter') })),
    effects: effects.map((effect) => ({
      name: effect.name.text,
      kind: kindOf(effect),
      isDecision: effect.answer !== null,
      params: sized(effect.name, effect.params, 'parameter'),
    })),
  };
  for (const { params } of [{ params: signature.fields }, ...signature.actions, ...signature.effects]) {
    chargeForTypes(scope, decl, params);
  }
  requireFinite(unit, fields, signature.fields);
  for (const [at, { params }] of actions.entries()) requireFinite(unit, params, signature.actions[at].params);
  return { decl, signature, fields, actions, effects };
}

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

interface ActionCost {
  readonly where: Of<'action'>;
  readonly offers: number;
  readonly parts: number;
  readonly size: number;
}

/** Returns the work of one state's steps. An infinite domain has been reported as PL1101. */
function checkOfferLimits(unit: Unit, costs: readonly ActionCost[]): number {
  const total = (what: string, limit: number, weight: (cost: ActionCost) => number): number => {
    const weigh = (cost: ActionCost): number => cost.offers * weight(cost) || 0;
    const sum = costs.reduce((soFar, cost) => soFar + weigh(cost), 0);
    if (sum <= limit || unit.problems.some(({ code }) => code === 'PL1101')) return sum;
    const { where } = costs.reduce((worst, cost) => (weigh(cost) > weigh(worst) ? cost : worst));
    const hint = `check the parameters of \`${where.name.text}\` on a few values, as in \`amount: 1..50000 check { 1, 2, 50000 }\`.`;
    reportOverLimit(unit, where, what, limit, hint);
    return sum;
  };
  total('the number of steps offered in one state', LIMITS.offers, () => 1);
  total('the size of the data offered in one state', LIMITS.offerParts, ({ parts }) => parts);
  return total('the work of the steps offered in one state', LIMITS.workPerState, ({ size }) => size);
}
