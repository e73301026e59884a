// What a policy reads of a proposal. The governed program says what type each input has.
import type { Expr, JsonObject, Place, PolicyProposal, Shape } from '@poly-lang/core';
import { prepare } from './expressions.ts';
import { fromJson } from './json.ts';
import { unknown } from './kleene.ts';
import { constantValue } from './literals.ts';
import { hull } from './ranges.ts';
import { type Scope, variableNamed } from './scope.ts';
import { computed, constantTerm, type Term } from './terms.ts';
import { ANY_INT, BOOL, STRING, unexpected } from './values.ts';

export interface Inputs {
  /** By `module.Machine`. */
  readonly fields: ReadonlyMap<string, readonly Place[]>;
  /** The parameters of every effect in scope. */
  readonly payload: readonly Place[];
  /** The quantities that handlers pass for each plain one of those. */
  readonly emitted: ReadonlyMap<Place, readonly string[]>;
  /** The fields of the claims that any handler in scope asks for. */
  readonly claims: readonly Place[];
  /** The proposal that is being asked about. */
  proposal(): PolicyProposal;
}

/** `a.b.c` as it is written. Null unless it is all names, of which the first is no variable. */
function dotted(expr: Expr, scope: Scope): string | null {
  if (expr.kind === 'name') return variableNamed(scope, expr.name) === null ? expr.name : null;
  if (expr.kind !== 'member') return null;
  const target = dotted(expr.target, scope);
  return target && `${target}.${expr.member.text}`;
}

/** Null if the expression is no input. */
export function inputTerm(expr: Expr, scope: Scope, inputs: Inputs): Term | null {
  const { proposal } = inputs;
  if (expr.kind === 'binary' && expr.operator === 'has' && dotted(expr.left, scope) === 'effect.labels') {
    const label = prepare(expr.right, scope, STRING).evaluate;
    return computed(BOOL, (state, offer) => proposal().labels.includes(label(state, offer) as string));
  }
  if (expr.kind !== 'member') return null;
  const { target } = expr;
  const name = expr.member.text;
  if (target.kind === 'call' && target.call.callee.text === 'machine' && !scope.definitions.functions.has('machine')) {
    const machine = constantValue(target.call.args[0].value, scope, STRING) as string;
    const fields = inputs.fields.get(machine) ?? unexpected(`the machine ${machine}`);
    return entry(name, fields, inputs, (asked) => (asked.machine === machine ? asked.state : null));
  }
  switch (dotted(target, scope)) {
    case 'proposal':
      return name === 'kind' ? constantTerm(STRING, 'effect') : null;
    case 'effect':
      return name === 'kind' || name === 'class' || name === 'machine'
        ? computed(STRING, () => proposal()[name])
        : null;
    case 'effect.payload':
      return entry(name, inputs.payload, inputs, ({ payload }) => payload);
    case 'step.claims':
      return entry(name, inputs.claims, inputs, ({ claims }) => claims);
    default:
      return null;
  }
}

/**
 * The entry of this name in one part of the proposal, which any place with that name may have filled.
 * It is unknown if it is absent or outside its type.
 */
function entry(
  name: string,
  places: readonly Place[],
  { emitted, proposal }: Inputs,
  partOf: (proposal: PolicyProposal) => JsonObject | null,
): Term {
  const sources = places.filter((place) => place.name === name);
  if (sources.length === 0) return unexpected(`the input ${name}`);
  const shape = sources.map((source) => source.shape).reduce((a, b) => covering(a, b, name));
  const term = computed(shape, () => {
    const part = partOf(proposal());
    if (part === null || !Object.hasOwn(part, name)) return unknown();
    const value = fromJson(shape, part[name]);
    return value === undefined ? unknown() : value;
  });
  return { ...term, passed: sources.flatMap((source) => quantityOf(source.shape) ?? emitted.get(source) ?? []) };
}

function quantityOf(shape: Shape): string | undefined {
  return shape.kind === 'int' ? shape.quantity : undefined;
}

/** Integers of any sort go together. Otherwise the places that share a name must share a type. */
function covering(a: Shape, b: Shape, name: string): Shape {
  if (a.kind === 'int' && b.kind === 'int') return a.bounds === null || b.bounds === null ? ANY_INT : hull(a, b);
  if (a.kind === 'map' && b.kind === 'map') return { ...a, entry: covering(a.entry, b.entry, name) };
  const isAlike = a.kind === b.kind && (!('name' in a && 'name' in b) || a.name === b.name);
  return isAlike ? a : unexpected(`an input ${name} of two types`);
}
