import type {
  AskPolicy,
  ConfigurationDescription,
  Intent,
  Json,
  JsonObject,
  Kleene,
  MachineDescription,
  PolicyProposal,
  Truth,
  Value,
} from '@poly-lang/core';

/** The fields, in declared order. */
export type State = readonly Value[];

export interface Offer {
  readonly action: number;
  readonly data: readonly Value[];
  /** The fields of the claims; null when they are missing or malformed, or the handler asks for none. */
  readonly claims: readonly Value[] | null;
}

/** `key` is the position of the entry in `f' = f with [k] = v`, and -1 for a write of the whole field. */
export interface Write {
  readonly field: number;
  readonly key: number;
  readonly value: Value;
}

/**
 * An accepted step may be a reused record, valid until the next call of `step`. Its first `writeCount` writes
 * are in text order, whether or not they fit their fields. The other two never change, and there is one for each reason.
 */
export type Step =
  | {
      readonly outcome: 'accepted';
      readonly writes: readonly Write[];
      readonly writeCount: number;
      readonly intents: readonly Intent[];
    }
  | { readonly outcome: 'rejected'; readonly reason: string }
  | { readonly outcome: 'unhandled' };

export interface Surroundings {
  /** The value of `self`. */
  readonly self: string;
  /** Whether a `Content` names a stored body. Without it, all do. */
  readonly isStored?: (digest: string) => boolean;
}

export interface Reference {
  readonly description: MachineDescription;
  readonly initial: State;
  isTerminal(state: State): boolean;
  step(state: State, offer: Offer): Step;
  /** A new state if the step was accepted, and otherwise `state` itself. */
  next(state: State, step: Step): State;
  readonly stateProbes: readonly ((state: State) => Truth)[];
  readonly stepProbes: readonly ((pre: State, offer: Offer, step: Step, post: State) => Truth)[];
  stateToJson(state: State): JsonObject;
  /** Null when the JSON is not a state of this machine's types. Domains do not matter here. */
  stateFromJson(json: Json): State | null;
  /** Null when there is no such action or the data is ill-typed. Ill-typed claims become null claims. */
  offerFromJson(action: string, data: Json, claims?: Json): Offer | null;
}

/** Each list has one entry for each instance of the description. Which step comes next is for the caller. */
export interface ConfigurationReference {
  readonly description: ConfigurationDescription;
  /** Each with its instance's name as `self`, and otherwise just as when its machine is checked alone. */
  readonly instances: readonly Reference[];
  readonly initial: readonly State[];
  readonly stateProbes: readonly ((states: readonly State[]) => Truth)[];
}

/** Each list is in text order. All three throw if a `disclosed` value leaves an operation without a result. */
export interface PolicyReference {
  readonly ask: AskPolicy;
  /** The `when` of each `never`. */
  nevers(proposal: PolicyProposal): readonly Kleene[];
  /** For each monitor, the condition of each edge, whatever state the edge leaves. */
  conditions(proposal: PolicyProposal): readonly (readonly Kleene[])[];
}
