// A scenario once it has been read. docs/wave.md defines the file.
import type { Status } from '../messages.ts';
import type { EqualityName, FunctionName } from './functions.ts';

export type NodeSpec = { readonly name: string; readonly equals: EqualityName } & (
  | { readonly kind: 'source' }
  | { readonly kind: 'derived'; readonly deps: readonly string[]; readonly fn: FunctionName }
  | { readonly kind: 'tracking'; readonly selector: string; readonly among: readonly string[] }
  | {
      readonly kind: 'merge';
      readonly selector: string;
      readonly among: readonly string[];
      readonly concurrency: number | undefined;
      readonly skipsErrors: boolean;
    }
);

/** `"DIRTY"`, or `["DATA", 3]` for one that carries something. */
export type WrittenMessage = string | readonly [type: string, payload: unknown];

export interface Expected {
  readonly value?: unknown;
  readonly hasValue?: boolean;
  readonly status?: Status;
  readonly via?: 'one-fn-call' | 'no-fn-call';
  readonly messages?: readonly WrittenMessage[];
}

export interface Retry {
  readonly emit: string;
  readonly times: number;
}

export type Step =
  | { readonly kind: 'emit' | 'error'; readonly node: string; readonly value: unknown }
  | { readonly kind: 'pause' | 'resume'; readonly node: string; readonly lock: string }
  | { readonly kind: 'complete' | 'teardown'; readonly node: string }
  | { readonly kind: 'batch'; readonly steps: readonly Step[] }
  | { readonly kind: 'subscribe'; readonly node: string; readonly as: string; readonly retry: Retry | undefined }
  | { readonly kind: 'unsubscribe'; readonly subscriber: string }
  | { readonly kind: 'expect'; readonly subject: string; readonly expected: Expected };

export interface Scenario {
  readonly name: string;
  /** In the order in which they are made. */
  readonly nodes: readonly NodeSpec[];
  readonly steps: readonly Step[];
}
