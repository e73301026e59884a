// The reference semantics is passed in, since the runtime does not carry it.
import type { JsonObject, Part } from '@poly-lang/core';
import type { Machine } from '../../kernel/programs.ts';
import type { StepEvent } from '../events.ts';

export type Replayed =
  /** It completes "the ledger says …". */
  | { readonly difference: string }
  /** `parts` are the data, claims and new state of an accepted step. */
  | { readonly parts: readonly Part[] };

export interface Replayer {
  step(self: string, before: JsonObject, event: StepEvent, isStored: (body: string) => boolean): Replayed;
  isTerminal(self: string, state: JsonObject): boolean;
}

/** Throws `Failure` if the build's sources cannot be read. */
export type ReplayerOf = (machine: Machine) => Replayer;
