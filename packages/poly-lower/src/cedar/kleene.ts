// Three truth values in Cedar's two. A condition is lowered twice, as "is true" and "is false", and is unknown where
// neither holds. Both guard every key that they read, so an absent input is never an error.
import { type Data, headOf, scalarData } from './data.ts';
import { all, any, not, type Term, termsIn } from './terms.ts';

export interface Truth {
  readonly yes: Term;
  readonly no: Term;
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
});

export const negation = ({ yes, no }: Truth): Truth => ({ yes: no, no: yes });

export const conjunction = (parts: readonly Truth[]): Truth => ({
  yes: all(parts.map(({ yes }) => yes)),
  no: any(parts.map(({ no }) => no)),
});

export const disjunction = (parts: readonly Truth[]): Truth => negation(conjunction(parts.map(negation)));

export function isUnknown(lowering: Lowering): Term {
  if ('known' in lowering) return not(lowering.known);
  const { yes, no } = lowering;
  // Implied by the rest, but with it Cedar can settle the whole before it has any value.
  const lacksInput = not(all([...termsIn([yes, no])].filter(({ kind }) => kind === 'has')));
  return all([lacksInput, not(yes), not(no)]);
}

export const asTruth = (lowering: Lowering): Truth =>
  'known' in lowering ? whereKnown(lowering.known, headOf(lowering.data)) : lowering;

export const asMaybe = (lowering: Lowering): Maybe =>
  'known' in lowering ? lowering : { known: not(isUnknown(lowering)), data: scalarData(lowering.yes) };
