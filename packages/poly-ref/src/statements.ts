// A handler's statements. Every expression reads the state before the step, so writes and intents are only recorded.
import type { Block, Call, Intent, Shape, Stmt, Timer, TimerKey } from '@poly-lang/core';
import { exact, prepare, prepareCondition, prepareKey } from './expressions.ts';
import { inParameterOrder } from './functions.ts';
import { operandOf, read } from './operands.ts';
import { addIntent, addWrite, type Outcomes, WHOLE_FIELD } from './outcomes.ts';
import { preparePattern } from './patterns.ts';
import { noteEmitted } from './quantities.ts';
import { integers, rangeOf } from './ranges.ts';
import { conditionRow, type Row, type Run, rowOf, runRows } from './rows.ts';
import { bind, type Scope, type Signature } from './scope.ts';
import { type Cell, cellTerm, type Evaluate, evaluateAll, outsideDomain, type Term } from './terms.ts';
import { BOOL, type Compound, positionOf, shapeAs, withoutMinusZero } from './values.ts';

export interface Handling extends Outcomes {
  /** The actions of the machine that a `Ref` of this shape points at. */
  actionsOf(ref: Shape): readonly Signature[];
}

type StmtOf<Kind extends Stmt['kind']> = Extract<Stmt, { kind: Kind }>;

export function prepareStatements(block: Block, outer: Scope, handling: Handling): Row[] {
  let scope = outer;
  return block.map((stmt) => {
    if (stmt.kind === 'require')
      return conditionRow(prepare(stmt.condition, scope, BOOL), null, handling.rejected(stmt.reason.value));
    if (stmt.kind !== 'let') return rowOf(statement(stmt, scope, handling));
    const { shape, evaluate } = prepare(stmt.value, scope, null);
    const cell: Cell = { value: null };
    scope = bind(scope, stmt.name.text, cellTerm(shape, cell));
    return rowOf((state, offer) => {
      cell.value = evaluate(state, offer);
      return null;
    });
  });
}

function prepareBlock(block: Block, scope: Scope, handling: Handling): Run {
  const rows = prepareStatements(block, scope, handling);
  return rows.length === 1 ? rows[0].run : (state, offer) => runRows(rows, state, offer);
}

function statement(stmt: Exclude<Stmt, { kind: 'let' | 'require' }>, scope: Scope, handling: Handling): Run {
  const { draft } = handling;
  switch (stmt.kind) {
    case 'reject': {
      const rejection = handling.rejected(stmt.reason.value);
      return () => rejection;
    }
    case 'write': {
      const field = positionOf(scope.fields, stmt.field.text);
      const value = operandOf(prepare(stmt.value, scope, scope.fields[field].shape));
      return (state, offer) => {
        addWrite(draft, field, WHOLE_FIELD, read(value, state, offer));
        return null;
      };
    }
    case 'writeEntry':
      return writeEntry(stmt, scope, handling);
    case 'if': {
      const holds = prepareCondition(stmt.condition, scope);
      const consequent = prepareBlock(stmt.consequent, scope, handling);
      const alternate = prepareBlock(stmt.alternate, scope, handling);
      return (state, offer) => (holds(state, offer) ? consequent(state, offer) : alternate(state, offer));
    }
    case 'match':
      return match(stmt, scope, handling);
    case 'for':
      return loop(stmt, scope, handling);
    default: {
      const evaluate = intent(stmt, scope, handling);
      return (state, offer) => {
        addIntent(draft, evaluate(state, offer));
        return null;
      };
    }
  }
}

function writeEntry(stmt: StmtOf<'writeEntry'>, scope: Scope, { draft }: Handling): Run {
  const field = positionOf(scope.fields, stmt.field.text);
  const shape = shapeAs('map', scope.fields[field].shape);
  const base = prepare({ kind: 'name', name: stmt.base.text, span: stmt.base.span }, scope, shape);
  const keyOf = operandOf(prepareKey(stmt.key, shape, scope));
  const entryOf = operandOf(prepare(stmt.value, scope, shape.entry));
  const isOwnEntry = base.form.kind === 'field' && base.form.field === field;
  const { size } = shape;
  return (state, offer) => {
    const key = read(keyOf, state, offer) as number;
    if (key < 0 || key >= size) outsideDomain();
    const entry = read(entryOf, state, offer);
    if (isOwnEntry) addWrite(draft, field, key, entry);
    else addWrite(draft, field, WHOLE_FIELD, (base.evaluate(state, offer) as Compound).with(key, entry));
    return null;
  };
}

function match(stmt: StmtOf<'match'>, scope: Scope, handling: Handling): Run {
  const { shape, evaluate } = prepare(stmt.subject, scope, null);
  const arms = stmt.arms.map(({ pattern, body }) => {
    const matcher = preparePattern(pattern, shape, scope);
    return { matches: matcher.matches, run: prepareBlock(body, matcher.scope, handling) };
  });
  return (state, offer) => {
    const subject = evaluate(state, offer);
    for (const { matches, run } of arms) if (matches(subject)) return run(state, offer);
    return outsideDomain();
  };
}

function loop(stmt: StmtOf<'for'>, scope: Scope, handling: Handling): Run {
  const first = withoutMinusZero(stmt.from);
  const to = prepare(stmt.to, scope, null);
  const top = rangeOf(to.shape).max;
  const cell: Cell = { value: first };
  const body = prepareBlock(stmt.body, bind(scope, stmt.binder.text, cellTerm(integers(first, top), cell)), handling);
  return (state, offer) => {
    const last = to.evaluate(state, offer) as number;
    // The loop means its unrolling, which has no copies beyond the top.
    if (last > top) outsideDomain();
    for (let i = first; i <= last; i++) {
      cell.value = i;
      const rejection = body(state, offer);
      if (rejection !== null) return rejection;
    }
    return null;
  };
}

type IntentStmt = StmtOf<'emit' | 'decide' | 'send' | 'after' | 'cancel'>;

function intent(stmt: IntentStmt, scope: Scope, handling: Handling): Evaluate<Intent> {
  switch (stmt.kind) {
    case 'emit':
    case 'decide': {
      const [effect, args, terms] = prepareCall(stmt.call, scope.effects, scope);
      for (const [i, param] of scope.effects[effect].params.entries()) noteEmitted(param, terms[i], scope);
      return (state, offer) => ({ kind: 'emit', effect, args: args(state, offer) });
    }
    case 'send': {
      const { shape, evaluate: target } = prepare(stmt.target, scope, null);
      const [, args] = prepareCall(stmt.call, handling.actionsOf(shape), scope);
      const action = stmt.call.callee.text;
      return (state, offer) => ({ kind: 'send', target: target(state, offer), action, args: args(state, offer) });
    }
    case 'after': {
      const [action, args] = prepareCall(stmt.call, scope.actions, scope);
      const timer = prepareTimer(stmt.key, scope);
      const delayMs = prepareDelay(stmt, scope);
      return (state, offer) => ({
        kind: 'after',
        delayMs: delayMs(state, offer),
        action,
        args: args(state, offer),
        timer: timer(state, offer),
      });
    }
    case 'cancel': {
      const timer = prepareTimer(stmt.key, scope);
      return (state, offer) => ({ kind: 'cancel', timer: timer(state, offer) });
    }
  }
}

function prepareDelay({ delayMs, times }: StmtOf<'after'>, scope: Scope): Evaluate<number> {
  if (times === null) return () => withoutMinusZero(delayMs);
  const units = prepare(times, scope, null).evaluate as Evaluate<number>;
  return (state, offer) => exact(Math.max(0, units(state, offer)) * delayMs);
}

function prepareTimer({ name, index }: TimerKey, scope: Scope): Evaluate<Timer> {
  const indexOf = evaluateAll(index === null ? [] : [prepare(index, scope, null)]);
  return (state, offer) => ({ name: name.text, index: indexOf(state, offer) });
}

/** The position of the callee, and its arguments, together and one by one. */
function prepareCall(call: Call, callees: readonly Signature[], scope: Scope): [number, Evaluate<Compound>, Term[]] {
  const callee = positionOf(callees, call.callee.text);
  const { params } = callees[callee];
  const terms = inParameterOrder(call, params).map((arg, i) => prepare(arg, scope, params[i].shape));
  return [callee, evaluateAll(terms), terms];
}
