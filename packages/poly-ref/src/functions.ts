// Calls of a `def`, `min` or `max`. A call is its function's body, with each parameter a `let` of its argument.
import type { Call, Def, Expr, Place } from '@poly-lang/core';
import { prepare } from './expressions.ts';
import { integers, rangeOf } from './ranges.ts';
import { AT_REST, bind, declarationScope, definitionNamed, type Scope } from './scope.ts';
import { type Cell, cellTerm, computed, type Evaluate, type Term } from './terms.ts';
import { shapeOfType } from './types.ts';
import { unexpected } from './values.ts';

/** Null if the callee is something else. A machine's function hides the module's, which hides `min` and `max`. */
export function functionCall(call: Call, scope: Scope): Term | null {
  const name = call.callee.text;
  const inMachine = scope.functions.find((def) => def.name.text === name);
  if (inMachine !== undefined) return applied(inMachine, { ...scope, ...AT_REST }, call, scope);
  const inModule = definitionNamed(scope.definitions.functions, name, scope);
  if (inModule !== null) return applied(inModule, declarationScope(scope, inModule), call, scope);
  return name === 'min' || name === 'max' ? extreme(Math[name], call, scope) : null;
}

function applied(def: Def, outer: Scope, call: Call, caller: Scope): Term {
  const params = def.params.map(({ name, type }) => ({ name: name.text, shape: shapeOfType(type, outer) }));
  const args = inParameterOrder(call, params).map((arg, i) => prepare(arg, caller, params[i].shape));
  const body = (terms: readonly Term[]): Term => {
    const inner = params.reduce((scope, { name }, i) => bind(scope, name, terms[i]), outer);
    return prepare(def.body, inner, shapeOfType(def.result, outer));
  };
  // In a policy each argument stands in its parameter's place, so an unknown one counts only where the body needs it.
  if (caller.inputs !== null) return { ...body(args), form: { kind: 'computed' } };
  const cells = args.map((): Cell => ({ value: null }));
  const { shape, evaluate } = body(args.map((arg, i) => cellTerm(arg.shape, cells[i])));
  return computed(shape, (state, offer) => {
    for (let i = 0; i < args.length; i++) cells[i].value = args[i].evaluate(state, offer);
    return evaluate(state, offer);
  });
}

function extreme(pick: (a: number, b: number) => number, { args }: Call, scope: Scope): Term {
  const terms = args.map(({ value }) => prepare(value, scope, null));
  const [left, right] = terms.map(({ shape }) => rangeOf(shape));
  const [a, b] = terms.map(({ evaluate }) => evaluate as Evaluate<number>);
  const shape = integers(pick(left.min, right.min), pick(left.max, right.max));
  return computed(shape, (state, offer) => pick(a(state, offer), b(state, offer)));
}

export function inParameterOrder({ args }: Call, params: readonly Place[]): Expr[] {
  return params.map(({ name }, position) => {
    const given = args.find((arg, i) => (arg.name === null ? i === position : arg.name.text === name));
    return given?.value ?? unexpected(`a call without ${name}`);
  });
}
