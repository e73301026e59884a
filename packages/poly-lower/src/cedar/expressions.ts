// A policy's expressions as terms. Quantifiers, calls and maps are written out, since Cedar has none of them.
import type { Bounds } from '@poly-lang/core';
import { canStray, type Local, staticRange, type TypedExpr } from '@poly-lang/lang';
import type { Context } from './context.ts';
import {
  chosenData,
  constantData,
  constructorNames,
  type Data,
  equal,
  headOf,
  rowData,
  scalarData,
  selected,
  unionData,
} from './data.ts';
import {
  asMaybe,
  asTruth,
  conjunction,
  disjunction,
  isUnknown,
  type Lowering,
  type Maybe,
  negation,
  type Truth,
  whereKnown,
} from './kleene.ts';
import {
  all,
  among,
  any,
  arithmetic,
  choice,
  constant,
  key,
  not,
  relation,
  sum,
  type Term,
  TRUE,
  termsIn,
} from './terms.ts';

type Of<Kind> = Extract<TypedExpr, { kind: Kind }>;

/** A dividend with no more values than this is split by its value, and not by each `if` in it. */
const CASES_MAX = 256;

/** No context has it, so Cedar reports an error where a disclosed value takes an index outside its map. */
const OUTSIDE_THE_MAP = key('an index outside its map');

const number = (known: Term, term: Term): Maybe => ({ known, data: scalarData(term) });

const knownAll = (parts: readonly Maybe[]): Term => all(parts.map(({ known }) => known));

const isBelow = (term: Term) => (_from: number, middle: number) => relation('<', term, constant(middle));

export function lowerCondition(context: Context, whole: TypedExpr): Truth {
  const locals = new Map<number, Lowering>();
  const truth = (expr: TypedExpr): Truth => asTruth(lowered(expr));
  const value = (expr: TypedExpr): Maybe => asMaybe(lowered(expr));

  function cases<Each>({ binder, over }: { binder: Local; over: Bounds }, each: () => Each): Each[] {
    return Array.from({ length: over.max - over.min + 1 }, (_, at) => {
      locals.set(binder.id, { known: TRUE, data: constantData(binder.type, over.min + at) });
      return each();
    });
  }

  function quantified(expr: Of<'quantified'>): Lowering {
    if (expr.quantifier === 'forall') return conjunction(cases(expr, () => truth(expr.body)));
    if (expr.quantifier === 'exists') return disjunction(cases(expr, () => truth(expr.body)));
    const parts = cases(expr, () => value(expr.body));
    const terms = parts.map(({ data }) => headOf(data));
    const counted = expr.quantifier === 'sum' ? terms : terms.map((term) => choice(term, constant(1), constant(0)));
    return number(knownAll(parts), sum(counted));
  }

  function conditional(expr: Of<'conditional'>): Lowering {
    const test = truth(expr.condition);
    const either = (first: Term, second: Term): Term => any([all([test.yes, first]), all([test.no, second])]);
    if (expr.type.kind === 'bool') {
      const [a, b] = [expr.consequent, expr.alternate].map(truth);
      return {
        yes: either(a.yes, b.yes),
        no: either(a.no, b.no),
        unknown: any([test.unknown, either(a.unknown, b.unknown)]),
      };
    }
    const [a, b] = [expr.consequent, expr.alternate].map(value);
    const known = a.known === b.known ? all([not(isUnknown(test)), a.known]) : either(a.known, b.known);
    return { known, data: chosenData(test.yes, a.data, b.data) };
  }

  function entry(expr: Of<'entry'>): Maybe {
    const [map, index] = [expr.target, expr.key].map(value);
    const [term, names, size] = [headOf(index.data), constructorNames(expr.key.type), map.data.parts.length];
    const isAmong = (from: number, middle: number): Term => among(term, names.slice(from, middle));
    const isInside = all([relation('>=', term, constant(0)), relation('<', term, constant(size))]);
    return {
      known: all([map.known, index.known, canStray(expr.key.type) ? any([isInside, OUTSIDE_THE_MAP]) : TRUE]),
      data: selected((at) => map.data.parts[at] as Data, names.length > 0 ? isAmong : isBelow(term), 0, size),
    };
  }

  function byValue({ type }: TypedExpr, term: Term): Term {
    const { min, max } = staticRange(type);
    const choices = [...termsIn([term])].filter(({ kind }) => kind === 'if').length;
    if (canStray(type) || max - min >= Math.min(CASES_MAX, 2 ** choices - 1)) return term;
    return headOf(selected((at) => scalarData(constant(at)), isBelow(term), min, max + 1));
  }

  function binary(expr: Of<'arithmetic' | 'extreme' | 'order'>): Lowering {
    const sides = [expr.left, expr.right].map(value);
    const [known, left, right] = [knownAll(sides), headOf(sides[0].data), headOf(sides[1].data)];
    if (expr.kind === 'order') return whereKnown(known, relation(expr.operator, left, right));
    if (expr.kind === 'extreme')
      return number(known, choice(relation(expr.operator === 'min' ? '<' : '>', left, right), left, right));
    if (expr.operator !== '/' && expr.operator !== '%') return number(known, arithmetic(expr.operator, left, right));
    return number(known, context.quotient(expr.operator, byValue(expr.left, left), byValue(expr.right, right)));
  }

  function oneOf(expr: Of<'oneOf'>): Truth {
    const target = value(expr.target);
    const options = expr.options.map(value);
    const listed = options.flatMap(({ known, data: { head, parts } }) =>
      known === TRUE && head?.kind === 'constant' && parts.length === 0 ? [head.value] : [],
    );
    if (target.data.head && listed.length === options.length && listed.length > 0)
      return whereKnown(target.known, among(target.data.head, listed));
    return disjunction(
      options.map((each) => whereKnown(knownAll([target, each]), equal(expr.target.type, target.data, each.data))),
    );
  }

  function compound(parts: readonly Maybe[], { type }: TypedExpr, tag: number | null): Maybe {
    const data = parts.map((part) => part.data);
    return { known: knownAll(parts), data: tag === null ? rowData(data) : unionData(type, tag, data) };
  }

  function lowered(expr: TypedExpr): Lowering {
    switch (expr.kind) {
      case 'constant':
        return { known: TRUE, data: constantData(expr.type, expr.value) };
      case 'param':
        return context.input(expr.param);
      case 'local':
        return locals.get(expr.id) as Lowering;
      case 'let':
        for (const binding of expr.bindings) locals.set(binding.local.id, lowered(binding.value));
        return lowered(expr.body);
      case 'compound':
        return compound(expr.parts.map(value), expr, expr.tag);
      case 'comprehension':
        return compound(
          cases(expr, () => value(expr.body)),
          expr,
          null,
        );
      case 'member': {
        const { known, data } = value(expr.target);
        return { known, data: data.parts[expr.member] as Data };
      }
      case 'is': {
        const { known, data } = value(expr.target);
        const names = constructorNames(expr.target.type).filter((_, tag) => expr.tags.includes(tag));
        return whereKnown(known, among(headOf(data), names));
      }
      case 'not':
        return negation(truth(expr.operand));
      case 'logic': {
        const [left, right] = [expr.left, expr.right].map(truth);
        if (expr.operator === '&&') return conjunction([left, right]);
        return disjunction([expr.operator === '||' ? left : negation(left), right]);
      }
      case 'unknown':
        return whereKnown(TRUE, isUnknown(lowered(expr.operand)));
      case 'arithmetic':
      case 'extreme':
      case 'order':
        return binary(expr);
      case 'entry':
        return entry(expr);
      case 'oneOf':
        return oneOf(expr);
      case 'conditional':
        return conditional(expr);
      case 'quantified':
        return quantified(expr);
      default:
        throw new Error(`a policy cannot hold an expression of the kind ${expr.kind}`);
    }
  }
  return truth(whole);
}
