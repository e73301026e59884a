// Between the outbox, which decides that an attempt is made, and whatever makes it.
import type { EffectDescription, EffectPlan, Json, JsonObject, Manifest } from '@poly-lang/core';
import type { Certified } from '@poly-lang/trust';
import type { Body, BodyOptions } from '../kernel/results.ts';

/** One attempt, which is already on record. */
export interface Attempt {
  /** The build that its instance runs. */
  readonly build: Certified;
  readonly plan: EffectPlan;
  readonly effect: EffectDescription;
  /** `module.Machine` */
  readonly machine: string;
  readonly instance: string;
  /** The key that its instance was created with, if any. */
  readonly instanceKey: string | null;
  readonly intent: string;
  readonly data: JsonObject;
  /** The idempotency key, the same on every attempt. */
  readonly key: string;
  /** From 1. */
  readonly number: number;
  /** Aborted at the effect's timeout, and when the runtime stops waiting. */
  readonly signal: AbortSignal;
  /** False once the attempt or its key's window has run out, as after a pause. Ask just before each request leaves. */
  maySend(): boolean;
  /** Undefined if there is none, or it was erased. */
  readBody(id: string): Promise<Body | undefined>;
  /** Stores a body whose source is this effect, and which is never a trusted one. */
  putBody(bytes: Uint8Array, options: Omit<BodyOptions, 'source'>): Promise<string>;
}

/** What an attempt that was answered 401 went out with. It is never stored as it is. */
export interface SentSecrets {
  readonly credentials: readonly string[];
  readonly digest: string;
}

/** A reason goes to the ledger and to logs, so it holds no credential and nothing that a target or handler wrote at length. */
export type Answer =
  | { readonly kind: 'ok'; readonly result: Json }
  /** The target definitely did not act, and would answer the same again: if `unauthorized`, only to the same secret. */
  | { readonly kind: 'refused'; readonly reason: string; readonly unauthorized?: SentSecrets }
  /** Nothing that could make the target act has left, or it said that it did not. Another attempt may be made. */
  | { readonly kind: 'unsent'; readonly reason: string; readonly retryAfterMs?: number }
  | {
      readonly kind: 'in-doubt';
      readonly reason: string;
      readonly retryAfterMs?: number;
      readonly unauthorized?: SentSecrets;
    };

/** One that throws, or outlasts its signal, is in doubt. */
export interface Perform {
  (attempt: Attempt): Promise<Answer>;
  /** The digest that these credentials would go out with now. Undefined if one cannot be read. */
  digestSecrets?(manifest: Manifest, credentials: readonly string[]): string | undefined;
}
