// The keys of Cedar's context: each input and its parts, and each quotient, which Cedar cannot work out itself.
import type { Calculation, PolicyInput, PolicyPlan, Shape } from '@poly-lang/core';
import type { TypedInput } from '@poly-lang/lang/policy';
import { inputData, scalarData } from './data.ts';
import type { Maybe } from './kleene.ts';
import { arithmetic, choice, constant, contains, has, key, type Term, TRUE, termsIn } from './terms.ts';

type Division = '/' | '%';

export interface Context {
  readonly input: (position: number) => Maybe;
  readonly quotient: (operator: Division, left: Term, right: Term) => Term;
  /** What the gate must supply for these statements. */
  readonly planFor: (statements: readonly Term[]) => Pick<PolicyPlan, 'inputs' | 'quotients'>;
}

/** The gate holds an input to its type alone, so that a change to a domain does not change the plan. */
const bareShape = (shape: Shape): Shape =>
  JSON.parse(JSON.stringify(shape), (name, part) => (name === 'check' ? null : name === 'key' ? undefined : part));

/** The same number with an `if` outermost, if it has one anywhere. */
function hoisted(term: Term): readonly Term[] | null {
  if (term.kind !== 'arithmetic') return term.kind === 'if' ? term.parts : null;
  return splitting(term.parts, (left, right) => arithmetic(term.operator, left, right));
}

function splitting([left, right]: readonly Term[], combine: (left: Term, right: Term) => Term): readonly Term[] | null {
  const ofLeft = hoisted(left);
  if (ofLeft) return [ofLeft[0], combine(ofLeft[1], right), combine(ofLeft[2], right)];
  const ofRight = hoisted(right);
  return ofRight && [ofRight[0], combine(left, ofRight[1]), combine(left, ofRight[2])];
}

function calculationOf(term: Term): Calculation {
  if (term.kind === 'arithmetic') return [term.operator, calculationOf(term.parts[0]), calculationOf(term.parts[1])];
  if (term.kind === 'key') return term.key;
  if (term.kind === 'constant') return Number(term.value);
  throw new Error(`a term of the kind ${term.kind} is no number`);
}

const nameOf = (of: Calculation): string =>
  typeof of === 'object' ? `(${nameOf(of[1])} ${of[0]} ${nameOf(of[2])})` : String(of);

const keysOf = (of: Calculation): string[] =>
  typeof of === 'object' ? [...keysOf(of[1]), ...keysOf(of[2])] : typeof of === 'string' ? [of] : [];

export function newContext(inputs: readonly TypedInput[]): Context {
  const parts = inputs.map((): PolicyInput['parts'][number][] => []);
  const quotients = new Map<string, Calculation>();
  const lowered = inputs.map((input, at): Maybe => {
    if (input.from === 'declared') return { known: TRUE, data: scalarData(key(input.name)) };
    if (input.from === 'labels')
      return { known: TRUE, data: scalarData(contains(key('effect.labels'), constant(input.label))) };
    const data = inputData(input.type, input.name, (name, path) => {
      if (path.length > 0) parts[at].push({ name, path });
      return key(name);
    });
    return { known: has(input.name), data };
  });

  function quotient(operator: Division, left: Term, right: Term): Term {
    const split = splitting([left, right], (a, b) => quotient(operator, a, b));
    if (split) return choice(split[0], split[1], split[2]);
    const [a, b] = [left, right].map(calculationOf);
    if (typeof a === 'number' && typeof b === 'number' && b !== 0)
      return constant(operator === '%' ? a % b : (a - (a % b)) / b);
    const of = [operator, a, b] as const;
    quotients.set(nameOf(of), of);
    return key(nameOf(of));
  }

  function planFor(statements: readonly Term[]): ReturnType<Context['planFor']> {
    const used = new Set([...termsIn(statements)].flatMap((term) => ('key' in term ? term.key : [])));
    // A set's iterator also visits what is added on the way.
    for (const name of used) for (const inner of keysOf(quotients.get(name) ?? 0)) used.add(inner);
    return {
      inputs: inputs.flatMap((input, at) => {
        const read = parts[at].filter(({ name }) => used.has(name));
        if (!('field' in input) || (!used.has(input.name) && read.length === 0)) return [];
        const { name, from, machine, field, type } = input;
        return [{ name, from, machine, field, shape: bareShape(type), parts: read }];
      }),
      quotients: [...quotients].flatMap(([name, of]) => (used.has(name) ? [{ name, of }] : [])),
    };
  }
  return { input: (position) => lowered[position], quotient, planFor };
}
