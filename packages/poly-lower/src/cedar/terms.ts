// Cedar expressions, simplified as they are built. Cedar has no `let`, so a shared term is written out at each use.
import { type ArithmeticOperator, type OrderOperator, showNumber } from '@poly-lang/core';

export type Scalar = boolean | number | string;
export type Relation = OrderOperator | '==' | '!=';
export type CedarArithmetic = Exclude<ArithmeticOperator, '/' | '%'>;

export type Term = { readonly size: number } & Readonly<
  | { kind: 'constant'; value: Scalar }
  /** Of the context. */
  | { kind: 'key' | 'has'; key: string; parts?: undefined }
  | { kind: 'not' | 'all' | 'any' | 'if'; parts: readonly Term[] }
  | { kind: 'relation'; operator: Relation; parts: readonly Term[] }
  | { kind: 'arithmetic'; operator: CedarArithmetic; parts: readonly Term[] }
  | { kind: 'among'; values: readonly Scalar[]; parts: readonly Term[] }
  | { kind: 'contains'; parts: readonly Term[] }
>;

/** In one statement, written out. */
const TERMS_MAX = 50_000;

/** The message completes "written out for Cedar, it …". */
export class TooLarge extends Error {}

export const partsOf = (term: Term): readonly Term[] => ('parts' in term && term.parts) || [];

function sized(parts: readonly Term[], own = 1): { parts: readonly Term[]; size: number } {
  const size = parts.reduce((sum, part) => sum + part.size, own);
  if (size > TERMS_MAX) throw new TooLarge(`has more than ${showNumber(TERMS_MAX)} terms`);
  return { parts, size };
}

export const TRUE: Term = { kind: 'constant', value: true, size: 1 };
export const FALSE: Term = { kind: 'constant', value: false, size: 1 };

export function constant(value: Scalar): Term {
  if (typeof value === 'boolean') return value ? TRUE : FALSE;
  return { kind: 'constant', value: typeof value === 'number' ? value + 0 : value, size: 1 };
}

export const key = (name: string): Term => ({ kind: 'key', key: name, size: 1 });
export const has = (name: string): Term => ({ kind: 'has', key: name, size: 1 });
export const contains = (set: Term, element: Term): Term => ({ kind: 'contains', ...sized([set, element]) });

const OPPOSITES = { '<': '>=', '<=': '>', '>': '<=', '>=': '<', '==': '!=', '!=': '==' } as const;

export function not(term: Term): Term {
  if (term.kind === 'constant') return constant(!term.value);
  if (term.kind === 'relation') return { ...term, operator: OPPOSITES[term.operator] };
  return term.kind === 'not' ? term.parts[0] : { kind: 'not', ...sized([term]) };
}

/** The order is kept: an earlier part guards the keys that a later one reads. */
function joined(kind: 'all' | 'any', terms: readonly Term[]): Term {
  const [neutral, decisive] = kind === 'all' ? [TRUE, FALSE] : [FALSE, TRUE];
  const parts = new Set(terms.flatMap((term) => (term.kind === kind ? partsOf(term) : [term])));
  parts.delete(neutral);
  if (parts.has(decisive)) return decisive;
  return parts.size > 1 ? { kind, ...sized([...parts]) } : ([...parts][0] ?? neutral);
}

export const all = (terms: readonly Term[]): Term => joined('all', terms);
export const any = (terms: readonly Term[]): Term => joined('any', terms);

export function choice(test: Term, consequent: Term, alternate: Term): Term {
  if (test === TRUE || consequent === alternate) return consequent;
  return test === FALSE ? alternate : { kind: 'if', ...sized([test, consequent, alternate]) };
}

export function relation(operator: Relation, left: Term, right: Term): Term {
  if (left.kind !== 'constant' || right.kind !== 'constant')
    return { kind: 'relation', operator, ...sized([left, right]) };
  const [a, b] = [left.value, right.value];
  return constant({ '<': a < b, '<=': a <= b, '>': a > b, '>=': a >= b, '==': a === b, '!=': a !== b }[operator]);
}

export function among(target: Term, values: readonly Scalar[]): Term {
  if (target.kind === 'constant') return constant(values.includes(target.value));
  if (values.length <= 1) return any(values.map((value) => relation('==', target, constant(value))));
  return { kind: 'among', values, ...sized([target], values.length) };
}

export function arithmetic(operator: CedarArithmetic, left: Term, right: Term): Term {
  if (left.kind !== 'constant' || right.kind !== 'constant')
    return { kind: 'arithmetic', operator, ...sized([left, right]) };
  const [a, b] = [Number(left.value), Number(right.value)];
  return constant({ '+': a + b, '-': a - b, '*': a * b }[operator]);
}

/** By halves, since Cedar's stack is small. */
export function sum(terms: readonly Term[]): Term {
  if (terms.length === 1) return terms[0];
  const middle = Math.ceil(terms.length / 2);
  return arithmetic('+', sum(terms.slice(0, middle)), sum(terms.slice(middle)));
}

/** Each once, in the order of the text. */
export function termsIn(roots: readonly Term[], found = new Set<Term>()): Set<Term> {
  for (const term of roots) if (!found.has(term)) termsIn(partsOf(term), found.add(term));
  return found;
}
