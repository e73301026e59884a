import {
  type Code,
  type Decl,
  didYouMean,
  type Expr,
  type Ident,
  LIMITS,
  PROBLEMS_MAX,
  type Problem,
  type Span,
  showNumber,
} from '@poly-lang/core';
import { UNBUILT_WORDS, unbuilt } from '../unbuilt.ts';
import type { Definitions } from './definitions.ts';
import type { Local, TypedExpr } from './tree.ts';
import { type Member, measure, type Type, UNKNOWN } from './type.ts';

export type TypeDecl = Extract<Decl, { kind: 'union' | 'record' | 'claims' | 'opaque' | 'quantity' }>;

/** What is known of the module being typed. */
export interface Unit {
  readonly decls: readonly Decl[];
  /** Whatever refuses the program. */
  readonly problems: Problem[];
  readonly findings: Problem[];
  readonly typeDecls: ReadonlyMap<string, TypeDecl>;
  /** The unions that have a constructor of each name, which for a used module's is dotted. */
  readonly owners: ReadonlyMap<string, readonly string[]>;
  readonly definitions: Definitions;
  /** What trying the constants and functions adds up. */
  readonly trials: Tally;
  /** Where the stretches of each quantity start. */
  readonly cuts: Map<string, Set<number>>;
  /** The thousandths that a policy compares each `Conf` of a payload with, by the parameter's name. */
  readonly payloadPoints: Map<string, number[]>;
  /** Of the expression being typed, counted through constants and calls. */
  depth: number;
  readonly signatures: Map<string, Signature>;
  /** The declared type of this name, resolved on first use. */
  readonly typeNamed: (name: Ident) => Type;
}

export interface ActionSignature {
  readonly name: string;
  readonly params: readonly Member[];
}

export interface EffectSignature extends ActionSignature {
  readonly kind: string;
  readonly isDecision: boolean;
}

/** What a machine's own expressions, and other machines' sends, can name. */
export interface Signature {
  readonly name: string;
  readonly fields: readonly Member[];
  readonly actions: readonly ActionSignature[];
  readonly effects: readonly EffectSignature[];
}

export interface EffectArgument {
  readonly effect: number;
  readonly param: number;
  readonly value: TypedExpr;
}

/** What typing one machine adds up. */
export interface Tally {
  locals: number;
  unrolledSize: number;
  matchCases: number;
  readonly comparisons: { readonly action: number; readonly param: number; readonly thousandths: number }[];
  /** The arguments of each `emit` and `decide`, and the values that `emits` and `never` look for. */
  readonly emitted: EffectArgument[];
  readonly sought: EffectArgument[];
}

export interface Binding {
  readonly name: Ident;
  readonly value: TypedExpr;
  readonly outer: Binding | null;
  used: boolean;
}

export interface Scope {
  readonly unit: Unit;
  readonly machine: Signature | null;
  readonly tally: Tally;
  /** Where the expression stands, which decides what it may read. */
  readonly setting: 'constant' | 'terminal' | 'state' | 'handler' | 'guard' | 'step' | 'reject';
  /** The action whose parameters can be read. */
  readonly action: number | null;
  readonly bindings: Binding | null;
  /** How many times unrolling copies this place. */
  readonly copies: number;
  /** The used module whose text this is, or '' for the file's own. */
  readonly home: string;
  /** Set while a definition is typed by itself. A function's static ranges are then unknown, as they come from each call. */
  readonly trial: 'constant' | 'function' | null;
  /** Set where a quantity may not be passed into a plain integer. */
  readonly keepsQuantities: boolean;
  /** In a policy: types what only a policy can say, and gives undefined for any other expression. */
  readonly ofPolicy?: (scope: Scope, expr: Expr) => TypedExpr | undefined;
}

export const homeOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf('.')));

export const nameIn = (home: string, name: string): string => (home ? `${home}.${name}` : name);

export const newTally = (): Tally => ({
  locals: 0,
  unrolledSize: 0,
  matchCases: 0,
  comparisons: [],
  emitted: [],
  sought: [],
});

export function newScope(unit: Unit, machine: Signature | null): Scope {
  return {
    unit,
    machine,
    tally: newTally(),
    setting: 'constant',
    action: null,
    bindings: null,
    copies: 1,
    home: homeOf(machine?.name ?? ''),
    trial: null,
    keepsQuantities: false,
  };
}

/** Ends the typing of a module, when going on would take long or tell nothing more. */
export class GiveUp extends Error {}

export const FAILED: TypedExpr = { kind: 'constant', type: UNKNOWN, value: null };

export function addProblem(unit: Unit, problem: Problem): TypedExpr {
  const { problems } = unit;
  if (!problems.some(({ code, span }) => code === problem.code && span.start === problem.span.start))
    problems.push(problem);
  if (problem.code === 'PL0902' || problems.length >= PROBLEMS_MAX) throw new GiveUp();
  return FAILED;
}

/** Returns the expression that stands in for a wrong one. A name as `where` is the problem's subject. */
export function report(
  unit: Unit,
  code: Code,
  where: { span: Span } | Ident,
  message: string,
  hint?: string,
): TypedExpr {
  return addProblem(unit, { code, span: where.span, subject: 'text' in where ? where.text : undefined, message, hint });
}

export function reportUnknown(
  unit: Unit,
  name: Ident,
  what: string,
  known: Iterable<string>,
  hint?: string,
): TypedExpr {
  const names = [...new Set(known)];
  const listed = names.length > 0 && names.length <= 12 ? `use one of: ${names.join(', ')}.` : 'declare it first.';
  return report(
    unit,
    'PL1001',
    name,
    `there is no ${what} \`${name.text}\``,
    hint ?? didYouMean(name.text, names) ?? listed,
  );
}

/** For a name in a place where the format has constructs that are not built. */
export function reportUnknownOrUnbuilt(
  unit: Unit,
  name: Ident,
  what: string,
  known: Iterable<string>,
  hint?: string,
): TypedExpr {
  if (UNBUILT_WORDS.has(name.text) && !hint) return addProblem(unit, unbuilt(name.text, name.span));
  return reportUnknown(unit, name, what, known, hint);
}

export function reportOverLimit(unit: Unit, where: { span: Span }, what: string, limit: number, hint: string): void {
  report(unit, 'PL0902', where, `${what} is over the limit of ${showNumber(limit)}`, hint);
}

/** The position of the named one, or -1 once it has been reported. */
export function positionOf(unit: Unit, name: Ident, what: string, among: readonly { readonly name: string }[]): number {
  const position = among.findIndex((each) => each.name === name.text);
  if (position < 0)
    reportUnknown(
      unit,
      name,
      what,
      among.map((each) => each.name),
    );
  return position;
}

/** The first of each name. The rest are reported. */
export function distinct<Item>(
  unit: Unit,
  items: readonly Item[],
  what: string,
  nameOf: (item: Item) => Ident,
): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    const name = nameOf(item);
    if (!seen.has(name.text)) return seen.add(name.text);
    report(unit, 'PL1002', name, `${what} \`${name.text}\` appears twice`, 'remove or rename one of them.');
    return false;
  });
}

export function bind<Outer extends Scope>(
  scope: Outer,
  name: Ident,
  type: Type,
): { scope: Outer; local: Local; binding: Binding } {
  const local = { id: scope.tally.locals++, type };
  const binding: Binding = { name, value: { kind: 'local', ...local }, outer: scope.bindings, used: false };
  return { scope: { ...scope, bindings: binding }, local, binding };
}

/** Counts work that unrolling repeats. */
export function charge(scope: Scope, where: { span: Span }, size: number): void {
  scope.tally.unrolledSize += scope.copies * size;
  if (scope.tally.unrolledSize <= LIMITS.unrolledSize) return;
  const whose = scope.trial ? 'the constants and functions' : 'this machine';
  const what = `the size of ${whose}, with every \`for\`, quantifier, constant and call written out,`;
  reportOverLimit(scope.unit, where, what, LIMITS.unrolledSize, 'loop over smaller ranges, and nest fewer calls.');
}

/** The parser bounds the depth of one expression, but not of what its constants and calls stand for. */
export function deeper(scope: Scope, where: { span: Span }, type: () => TypedExpr): TypedExpr {
  const { unit } = scope;
  charge(scope, where, 1);
  if (++unit.depth > LIMITS.nesting) {
    const what = 'the nesting of this expression, with its constants and calls written out,';
    reportOverLimit(unit, { span: where.span }, what, LIMITS.nesting, 'shorten the chain of definitions.');
  }
  const typed = type();
  unit.depth--;
  return typed;
}

export function withinLimits<Sized extends Type>(unit: Unit, where: { span: Span }, type: Sized): Sized {
  const { parts, depth } = measure(type);
  if (parts > LIMITS.valueParts)
    reportOverLimit(unit, where, 'the number of parts in this value', LIMITS.valueParts, 'use smaller maps.');
  if (depth > LIMITS.typeNesting)
    reportOverLimit(unit, where, 'the nesting of this type', LIMITS.typeNesting, 'flatten it.');
  return type;
}
