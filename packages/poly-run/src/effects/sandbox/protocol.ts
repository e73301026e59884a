// Between the service and a handler's thread. They take turns: the thread runs until the handler can only wait, and
// then says what it asks for. So the service can time each turn, and a thread has no power of its own.

export const BUSY_MAX_MS = 2000;
export const STACK_BYTES_MAX = 256 * 1024;
export const CALLS_MAX = 64;
export const RESULT_LENGTH_MAX = 2 ** 20;

/** All that crosses into or out of QuickJS is JSON text, and perhaps some bytes. */
export interface Parcel {
  readonly json: string;
  readonly bytes?: Uint8Array | undefined;
}

export interface Call extends Parcel {
  readonly id: number;
}

export type Order =
  /** `json` holds the payload and the facts of the attempt. */
  { readonly kind: 'start'; readonly code: string; readonly json: string } | ({ readonly kind: 'reply' } & Call);

export type End =
  | { readonly kind: 'returned'; readonly json: string }
  | { readonly kind: 'threw'; readonly name: string; readonly message: string; readonly line: number | undefined }
  /** `reason` is ours, and follows "its handler". The thread is not used again. */
  | { readonly kind: 'stopped'; readonly reason: string };

export interface Turn {
  readonly calls: readonly Call[];
  readonly busyMs: number;
  readonly end?: End | undefined;
}

export const stopped = (reason: string): Turn => ({ calls: [], busyMs: 0, end: { kind: 'stopped', reason } });
