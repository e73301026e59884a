// What a configuration's expressions can say about its instances. The state that they read is the list of the
// instances' states.
import type { Call, Expr, Path, Place, Quantifier, Shape } from '@poly-lang/core';
import { constructorTest, prepare, quantify } from './expressions.ts';
import { hasConstructor } from './literals.ts';
import { integers, staticShape } from './ranges.ts';
import type { State } from './reference.ts';
import { lastName, localNamed, type Scope } from './scope.ts';
import { type Cell, cellTerm, computed, constantTerm, entryTerm, type Term } from './terms.ts';
import { type Compound, positionOf, shapeAs, unexpected } from './values.ts';

/** One instance or a group, as declared. */
export interface Member {
  readonly name: string;
  /** The position of its first instance among all of them. */
  readonly first: number;
  /** Null for a single instance. */
  readonly size: number | null;
  readonly fields: readonly Place[];
  /** What its bare name means: a `Ref`, or a map of them. */
  readonly term: Term;
}

export interface Instances {
  readonly members: readonly Member[];
  readonly initial: readonly State[];
  /** The index that `g[*]` stands for in the innermost `count`, `sum`, `all` or `any`, and the group once it is met. */
  readonly each: { readonly cell: Cell; group: Member | null } | null;
}

/** Null if a binder hides it. */
function memberNamed(scope: Scope, name: string): Member | null {
  const member = scope.instances?.members.find((candidate) => candidate.name === name);
  return member !== undefined && localNamed(scope, name) === member.term ? member : null;
}

export function groupNamed(scope: Scope, name: string): Member | null {
  return scope.instances?.members.find((member) => member.name === name && member.size !== null) ?? null;
}

interface Instance {
  readonly member: Member;
  readonly index: Term;
}

/** `x`, `g[i]` or `g[*]`. Null for any other expression. */
function instanceIn(expr: Expr, scope: Scope): Instance | null {
  const named = expr.kind === 'index' || expr.kind === 'each' ? expr.target : expr;
  const member = named.kind === 'name' ? memberNamed(scope, named.name) : null;
  if (member === null) return null;
  if (expr.kind === 'index') return { member, index: prepare(expr.index, scope, null) };
  if (expr.kind !== 'each') return { member, index: constantTerm(integers(0, 0), 0) };
  const each = scope.instances?.each ?? unexpected(`a bare ${member.name}[*]`);
  each.group = member;
  return { member, index: cellTerm(integers(0, (member.size ?? 1) - 1), each.cell) };
}

function fieldOf({ member: { first, fields }, index }: Instance, field: number): Term {
  const shape = staticShape(fields[field].shape);
  if (index.form.kind === 'constant') {
    const position = first + (index.form.value as number);
    return computed(shape, (states) => (states[position] as Compound)[field]);
  }
  if (index.form.kind === 'cell') {
    const { cell } = index.form;
    return computed(shape, (states) => (states[first + (cell.value as number)] as Compound)[field]);
  }
  const { evaluate } = index;
  return computed(shape, (states, offer) => (states[first + (evaluate(states, offer) as number)] as Compound)[field]);
}

export function instanceField({ target, member: name }: Expr & { kind: 'member' }, scope: Scope): Term | null {
  const instance = instanceIn(target, scope);
  return instance && fieldOf(instance, positionOf(instance.member.fields, name.text));
}

/** `x is C` tests the one field whose type has those constructors. */
export function instanceTest(expr: Expr & { kind: 'is' }, scope: Scope): Term | null {
  const instance = instanceIn(expr.target, scope);
  if (instance === null) return null;
  const has = (shape: Shape, path: Path): boolean =>
    hasConstructor(shape, lastName(path)) && (path.at(-2)?.text ?? shape.name) === shape.name;
  const field = instance.member.fields.findIndex(({ shape }) => expr.constructors.every((path) => has(shape, path)));
  return field < 0 ? unexpected('constructors that no field has') : constructorTest(fieldOf(instance, field), expr);
}

/** `g[*]` as a `Ref`. */
export function eachRef(expr: Expr & { kind: 'each' }, scope: Scope): Term {
  const { member, index } = instanceIn(expr, scope) ?? unexpected('[*] after what is no group');
  return entryTerm(shapeAs('map', member.term.shape).entry, member.term, index);
}

const OVER_A_GROUP: ReadonlyMap<string, Quantifier> = new Map([
  ['count', 'count'],
  ['sum', 'sum'],
  ['all', 'forall'],
  ['any', 'exists'],
]);

/** `init`, `count`, `sum`, `all` or `any`. Null outside a configuration. */
export function configurationCall({ callee, args }: Call, scope: Scope, expected: Shape | null): Term | null {
  const { instances } = scope;
  if (instances === null) return null;
  if (callee.text === 'init') {
    const { shape, evaluate } = prepare(args[0].value, scope, expected);
    return computed(shape, (_, offer) => evaluate(instances.initial, offer));
  }
  const quantifier = OVER_A_GROUP.get(callee.text) ?? unexpected(`a call of ${callee.text}`);
  const each: Instances['each'] = { cell: { value: 0 }, group: null };
  const body = prepare(args[0].value, { ...scope, instances: { ...instances, each } }, null);
  const size = each.group?.size ?? unexpected(`${callee.text}(…) over no group`);
  return quantify(quantifier, body, each.cell, 0, size - 1);
}
