export type Ending = { readonly type: 'COMPLETE' } | { readonly type: 'ERROR'; readonly error: unknown };

export type Message<T> =
  | { readonly type: 'DIRTY' }
  | { readonly type: 'PAUSE' | 'RESUME'; readonly id: string }
  | { readonly type: 'DATA'; readonly value: T }
  | { readonly type: 'RESOLVED' }
  | Ending
  | { readonly type: 'TEARDOWN' };

export type Status = 'sentinel' | 'active' | 'paused' | 'errored' | 'completed' | 'torn-down';

export const DIRTY = { type: 'DIRTY' } as const;
export const RESOLVED = { type: 'RESOLVED' } as const;
export const COMPLETE = { type: 'COMPLETE' } as const;
export const TEARDOWN = { type: 'TEARDOWN' } as const;

export type Refusal = 'cycle' | 'torn-down' | 'other-graph' | 'stale-read' | 'not-a-source' | 'concurrency';

const REFUSALS: Record<Refusal, string> = {
  cycle: 'This dependency would close a cycle. To feed a value back, emit it from a subscriber.',
  'torn-down': 'This dependency has been torn down. Make a new node in its place.',
  'other-graph': 'This dependency belongs to another graph. Make both nodes in one.',
  'stale-read': 'This `read` belongs to a run that is over. Read before the function returns.',
  'not-a-source': 'Only a source can be given a value. Emit to a source that this node depends on.',
  concurrency: "A merge's concurrency must be a whole number, at least 1.",
};

export class WaveError extends Error {
  readonly code: Refusal;

  constructor(code: Refusal) {
    super(REFUSALS[code]);
    this.code = code;
  }
}
