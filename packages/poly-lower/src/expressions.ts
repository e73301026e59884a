// An expression lowers to pure JavaScript, after any statements that it needs: loops, names and guards.
import type { Bounds, Shape } from '@poly-lang/core';
import { canStray, type Local, staticRange, type TypedBinding, type TypedExpr } from '@poly-lang/lang';
import {
  allOf,
  anyOf,
  assign,
  block,
  captured,
  constantSlots,
  type Emitter,
  equal,
  freshName,
  inScratch,
  intern,
  line,
  named,
  number,
  type Operand,
  partOf,
  rejectIf,
  scratchFor,
  settled,
  slotOf,
  slotsOf,
  unionSlots,
} from './emitter.ts';
import { ACCEPTED } from './module.ts';
import { offsetsOf, widthOf, widthOfAll } from './slots.ts';

type Of<Kind extends TypedExpr['kind']> = Extract<TypedExpr, { kind: Kind }>;

export function operand(emitter: Emitter, expr: TypedExpr): Operand {
  const { actions } = emitter.description;
  switch (expr.kind) {
    case 'constant':
      return { slots: constantSlots(emitter, expr.type, expr.value) };
    case 'compound': {
      const slots = expr.parts.flatMap((part) => slotsOf(operand(emitter, part), part.type));
      return {
        slots: expr.type.kind === 'union' && expr.tag !== null ? unionSlots(expr.type, expr.tag, slots) : slots,
      };
    }
    case 'field':
      return { array: expr.post ? 'post' : 'state', base: null, offset: emitter.fieldOffsets[expr.field] };
    case 'param':
      return { array: 'data', base: 'at', offset: offsetsOf(actions[expr.action].params)[expr.param] };
    case 'claims':
      return { array: 'data', base: 'at', offset: widthOfAll(actions[expr.action].params) };
    case 'local': {
      const local = emitter.locals.get(expr.id);
      if (!local) throw new Error('a local was read outside its scope');
      return local;
    }
    case 'member': {
      const { type } = expr.target;
      return partOf(
        operand(emitter, expr.target),
        offsetsOf(type.kind === 'record' ? type.fields : [])[expr.member],
        expr.type,
      );
    }
    case 'entry':
      return entryOf(emitter, operand(emitter, expr.target), expr.target.type, expr.key);
    case 'withEntry': {
      const copy = inScratch(emitter, operand(emitter, expr.target), expr.type);
      const entry = entryOf(emitter, copy, expr.type, expr.key);
      assign(emitter, entry, operand(emitter, expr.value), expr.value.type);
      return copy;
    }
    case 'let':
      return operand(emitter, bodyOf(emitter, expr));
    case 'conditional':
      return conditional(emitter, expr);
    case 'comprehension':
      return comprehension(emitter, expr);
    case 'extreme':
      return { slots: [`Math.${expr.operator}(${scalar(emitter, expr.left)}, ${scalar(emitter, expr.right)})`] };
    case 'arithmetic':
      return { slots: [arithmetic(emitter, expr)] };
    default:
      return {
        slots: [
          expr.kind === 'quantified' && expr.type.kind === 'int'
            ? quantified(emitter, expr)
            : `(${test(emitter, expr)} ? 1 : 0)`,
        ],
      };
  }
}

export const scalar = (emitter: Emitter, expr: TypedExpr): string => slotOf(operand(emitter, expr), 0);

export function bindLocal(emitter: Emitter, { local, value }: TypedBinding): void {
  emitter.locals.set(local.id, settled(emitter, operand(emitter, value), value.type));
}

function bodyOf(emitter: Emitter, { bindings, body }: Of<'let'>): TypedExpr {
  for (const binding of bindings) bindLocal(emitter, binding);
  return body;
}

/** A branch's statements run only if it is taken. */
function conditional(emitter: Emitter, { condition, consequent, alternate, type }: Of<'conditional'>): Operand {
  const holds = test(emitter, condition);
  const branches = [consequent, alternate].map((branch) => captured(emitter, () => operand(emitter, branch)));
  if (widthOf(type) === 1 && branches.every(([lines]) => lines.length === 0))
    return { slots: [`(${holds} ? ${branches.map(([, value]) => slotOf(value, 0)).join(' : ')})`] };
  const result = scratchFor(emitter, type);
  for (const [at, [lines, value]] of branches.entries()) {
    block(emitter, at === 0 ? `if (${holds})` : 'else', () => {
      for (const text of lines) line(emitter, text);
      assign(emitter, result, value, type);
    });
  }
  return result;
}

function comprehension(emitter: Emitter, { binder, over, body, type }: Of<'comprehension'>): Operand {
  const result = scratchFor(emitter, type);
  loop(emitter, binder, over, number(over.max), (key) =>
    assign(emitter, { ...result, base: `${key} * ${widthOf(body.type)}` }, operand(emitter, body), body.type),
  );
  return result;
}

/** How far into a map the entry at `key` starts. */
export function entryOffset(emitter: Emitter, map: Shape, key: TypedExpr): string {
  if (map.kind !== 'map') throw new Error('only a map has entries');
  const width = widthOf(map.entry);
  let position = scalar(emitter, key);
  if (canStray(key.type)) {
    position = named(emitter, position);
    rejectIf(emitter, `${position} < 0 || ${position} >= ${map.size}`);
  }
  return width === 1 ? `(${position} | 0)` : `(${position} | 0) * ${width}`;
}

function entryOf(emitter: Emitter, target: Operand, map: Shape, key: TypedExpr): Operand {
  if (map.kind === 'map' && key.kind === 'constant')
    return partOf(target, (key.value as number) * widthOf(map.entry), map.entry);
  const indexable = 'slots' in target ? inScratch(emitter, target, map) : target;
  const offset = entryOffset(emitter, map, key);
  return { ...indexable, base: named(emitter, indexable.base === null ? offset : `${indexable.base} + ${offset}`) };
}

function fitsInt32({ type }: TypedExpr): boolean {
  const { min, max } = staticRange(type);
  return !canStray(type) && min > -(2 ** 31) && max < 2 ** 31;
}

export function guardExact(emitter: Emitter, name: string): void {
  rejectIf(emitter, `Math.abs(${name}) > ${Number.MAX_SAFE_INTEGER}`);
}

/** Adding 0 turns -0 into 0. */
function arithmetic(emitter: Emitter, expr: Of<'arithmetic'>): string {
  const { operator } = expr;
  const left = scalar(emitter, expr.left);
  let right = scalar(emitter, expr.right);
  if (operator === '/' || operator === '%') {
    if (canStray(expr.right.type)) {
      right = named(emitter, right);
      rejectIf(emitter, `${right} === 0`);
    }
    // The remainder of two doubles is a slow library call.
    if (fitsInt32(expr.left) && fitsInt32(expr.right)) return `((${left} | 0) ${operator} (${right} | 0) | 0)`;
    return operator === '/' ? `(Math.trunc(${left} / ${right}) + 0)` : `(${left} % ${right} + 0)`;
  }
  const result = operator === '*' ? `(${left} * ${right} + 0)` : `(${left} ${operator} ${right})`;
  if (!canStray(expr.type)) return result;
  const name = named(emitter, result);
  guardExact(emitter, name);
  return name;
}

export function loop(
  emitter: Emitter,
  binder: Local,
  over: Pick<Bounds, 'min'>,
  last: string,
  body: (counter: string) => void,
): void {
  const counter = freshName(emitter);
  emitter.locals.set(binder.id, { slots: [counter] });
  block(emitter, `for (let ${counter} = ${over.min}; ${counter} <= ${last}; ${counter}++)`, () => body(counter));
}

function quantified(emitter: Emitter, { quantifier, binder, over, body, type }: Of<'quantified'>): string {
  const result = freshName(emitter);
  line(emitter, `let ${result} = ${{ forall: true, exists: false, count: 0, sum: 0 }[quantifier]};`);
  loop(emitter, binder, over, number(over.max), () => {
    if (quantifier === 'forall') line(emitter, `if (!${test(emitter, body)}) { ${result} = false; break; }`);
    else if (quantifier === 'exists') line(emitter, `if (${test(emitter, body)}) { ${result} = true; break; }`);
    else line(emitter, `${result} += ${scalar(emitter, body)};`);
    if (canStray(type)) guardExact(emitter, result);
  });
  return result;
}

/** `first` and then each of `rest`, stopping at the first that decides. Later statements run only if they are reached. */
function shortCircuit(emitter: Emitter, operator: '&&' | '||', first: string, rest: readonly (() => string)[]): string {
  const lowered = rest.map((next) => captured(emitter, next));
  if (lowered.every(([lines]) => lines.length === 0)) {
    return (operator === '&&' ? allOf : anyOf)([first, ...lowered.map(([, result]) => result)]);
  }
  const name = freshName(emitter);
  line(emitter, `let ${name} = ${first};`);
  for (const [lines, result] of lowered) {
    block(emitter, `if (${operator === '&&' ? name : `!${name}`})`, () => {
      for (const text of lines) line(emitter, text);
      line(emitter, `${name} = ${result};`);
    });
  }
  return name;
}

/** A `bool` as a JavaScript boolean. */
export function test(emitter: Emitter, expr: TypedExpr): string {
  switch (expr.kind) {
    case 'constant':
      return String(expr.value);
    case 'let':
      return test(emitter, bodyOf(emitter, expr));
    case 'not':
      return `!${test(emitter, expr.operand)}`;
    case 'order':
      return `(${scalar(emitter, expr.left)} ${expr.operator} ${scalar(emitter, expr.right)})`;
    case 'logic': {
      const left = (expr.operator === 'implies' ? '!' : '') + test(emitter, expr.left);
      return shortCircuit(emitter, expr.operator === '&&' ? '&&' : '||', left, [() => test(emitter, expr.right)]);
    }
    case 'oneOf': {
      const { type } = expr.target;
      const value = operand(emitter, expr.target);
      if (expr.options.length === 1) return equal(value, operand(emitter, expr.options[0]), type);
      const target = settled(emitter, value, type);
      return shortCircuit(
        emitter,
        '||',
        'false',
        expr.options.map((option) => () => equal(target, operand(emitter, option), type)),
      );
    }
    case 'is': {
      const tag = named(emitter, scalar(emitter, expr.target));
      return anyOf(expr.tags.map((each) => `(${tag} === ${each})`));
    }
    case 'quantified':
      return quantified(emitter, expr);
    case 'actionIs':
      return anyOf(expr.actions.map((action) => `(action === ${action})`));
    case 'rejected':
      return `(outcome === ${intern(emitter.reasons, expr.reason)})`;
    case 'emits':
      return emits(emitter, expr);
    default:
      return `(${scalar(emitter, expr)} !== 0)`;
  }
}

function emits(emitter: Emitter, { filters }: Of<'emits'>): string {
  const found = freshName(emitter);
  const cursor = freshName(emitter);
  line(emitter, `let ${found} = false;`);
  const more = `outcome === ${ACCEPTED} && ${cursor} < log.intentsLength`;
  block(emitter, `for (let ${cursor} = 0; ${more}; ${cursor} += intentLengths[log.intents[${cursor}]])`, () => {
    for (const { effect, values } of filters) {
      const offsets = offsetsOf(emitter.description.effects[effect].params);
      const tests = values.map(({ param, value }) =>
        equal({ array: 'log.intents', base: cursor, offset: 1 + offsets[param] }, operand(emitter, value), value.type),
      );
      line(emitter, `if (${allOf([`(log.intents[${cursor}] === ${effect})`, ...tests])}) ${found} = true;`);
    }
  });
  return found;
}
