/** The offer is not accepted. */
export const REFUSED = 0;
/** Accepted, and the state is as it was. */
export const STAYED = 1;
/** Accepted, and `next` holds another state. */
export const MOVED = 2;
/** Accepted, and its target is outside what is explored. */
export const LEFT = 3;

export type Move = typeof REFUSED | typeof STAYED | typeof MOVED | typeof LEFT;

/** All that the search knows of what it explores. A state is a fixed number of 32-bit words. */
export interface Model {
  readonly initial: Int32Array;
  readonly next: Int32Array;
  /** The most that one state costs, in the units of `Budget.due`. */
  readonly workPerState: number;
  /** Goes to the state that starts at `words[at]`, and returns how many steps are offered there. */
  enter(words: Int32Array, at: number): number;
  take(offer: number): Move;
  /** Most offers are refused. This goes to the first from `offer` on that is not, or else returns their number. */
  seek(offer: number): number;
  /** Where the offer that `seek` has found leads. */
  land(): Move;
}

/** Called while the model is still in that state, and at that step. */
export interface Observer {
  /** When false, `step` is called for accepted offers only. It is read again in each state. */
  readonly seesRefusals: boolean;
  enter(): void;
  step(offer: number, move: Move): void;
  /** After all its steps. */
  leave(accepted: number): void;
}
