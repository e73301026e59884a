// Turns source text into a reference, and offers it actions written as JSON.
import type { Json, Module } from '@poly-lang/core';
import { parse } from '@poly-lang/lang';
import { type Offer, prepareReference, type Reference, type Surroundings } from '../src/index.ts';

export function parsed(text: string): Module {
  const result = parse(text);
  if (!result.ok) throw new Error(`does not parse: ${JSON.stringify(result.problems)}`);
  return result.module;
}

/** The machine `M` with this body, after these declarations. */
export function machine(body: string, decls = '', surroundings: Surroundings = { self: 'self' }): Reference {
  return prepareReference(parsed(`module t ${decls} machine M { ${body} }`), 'M', surroundings);
}

export function offer(reference: Reference, action: string, data: Json = {}, claims?: Json): Offer {
  const result = reference.offerFromJson(action, data, claims);
  if (result === null) throw new Error(`ill-typed offer of ${action}`);
  return result;
}

/** One step from the initial state: the state after it, or else why it was not accepted. */
export function outcome(reference: Reference, action: string, data: Json = {}, claims?: Json): Json {
  const step = reference.step(reference.initial, offer(reference, action, data, claims));
  if (step.outcome === 'accepted') return reference.stateToJson(reference.next(reference.initial, step));
  return step.outcome === 'rejected' ? step.reason : step.outcome;
}
