// Three truth values in Cedar's two. A condition is lowered as "is true", "is false" and "is unknown", of which
// exactly one holds. Each guards every key that it reads, so an absent input is never an error.
import { type Data, headOf, scalarData } from './data.ts';
import { all, any, not, type Term } from './terms.ts';

export interface Truth {
  readonly yes: Term;
  readonly no: Term;
  readonly unknown: Term;
}

/** `data` may be read only where `known` holds. */
export interface Maybe {
  readonly known: Term;
  readonly data: Data;
}

export type Lowering = Truth | Maybe;

export const whereKnown = (known: Term, test: Term): Truth => ({
  yes: all([known, test]),
  no: all([known, not(test)]),
  unknown: not(known),
});

export const negation = ({ yes, no, unknown }: Truth): Truth => ({ yes: no, no: yes, unknown });

export function conjunction(parts: readonly Truth[]): Truth {
  const isNotFalse = all(parts.map(({ no }) => not(no)));
  const unknown = all([any(parts.map((part) => part.unknown)), isNotFalse]);
  return { yes: all(parts.map(({ yes }) => yes)), no: any(parts.map(({ no }) => no)), unknown };
}

export const disjunction = (parts: readonly Truth[]): Truth => negation(conjunction(parts.map(negation)));

export const isUnknown = (lowering: Lowering): Term => ('known' in lowering ? not(lowering.known) : lowering.unknown);

export const asTruth = (lowering: Lowering): Truth =>
  'known' in lowering ? whereKnown(lowering.known, headOf(lowering.data)) : lowering;

export const asMaybe = (lowering: Lowering): Maybe =>
  'known' in lowering ? lowering : { known: not(isUnknown(lowering)), data: scalarData(lowering.yes) };
