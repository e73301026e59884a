// Whether instances that are running somewhere are in a situation that this program's check has explored.
import type { JsonObject } from '@poly-lang/core';

export interface Emitted {
  readonly kind: string;
  readonly data: JsonObject;
}

export interface Member {
  /** What its own `Ref` holds. */
  readonly id: string;
  readonly state: JsonObject;
  /** All that it has emitted, in order. Kinds that no path property names may be left out. */
  readonly history: readonly Emitted[];
}

/** A machine checked alone, or some instances of a configuration: one role for each member. Names are full. */
export type Setting =
  { readonly machine: string } | { readonly configuration: string; readonly roles: readonly string[] };

export interface Question {
  readonly setting: Setting;
  readonly members: readonly Member[];
}

export type Reach =
  | { readonly kind: 'reachable' }
  | { readonly kind: 'state' }
  /** `member` is a position in the question. */
  | { readonly kind: 'history'; readonly member: number; readonly property: string }
  /** `stopped` completes "the search was stopped …". */
  | { readonly kind: 'limit'; readonly stopped: string };
