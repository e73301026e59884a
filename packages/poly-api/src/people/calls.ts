// What people and agents sign at the gate, as a host program or a test sees it.
import type { Json } from '@poly-lang/core';
import type { Waiting } from '@poly-lang/run/public';
import type { JudgingCalls } from '../advice/calls.ts';
import type { AnyProgram, Duration, ProgramTypes } from '../running/runtime.ts';

type Kind<Program extends ProgramTypes> = keyof Program['effects'] & string;

/** A kind, or a kind with the values and ceilings that each effect's parameters must keep to. */
export type Allowed<Program extends ProgramTypes = AnyProgram> =
  | Kind<Program>
  | {
      readonly kind: Kind<Program>;
      readonly values?: Readonly<Record<string, readonly Json[]>>;
      readonly ceilings?: Readonly<Record<string, number>>;
    };

export interface NoteOptions {
  /** Signed, and kept with the record. */
  readonly note?: string;
}

export interface LifeOptions extends NoteOptions {
  readonly expiresIn?: Duration;
  /** In milliseconds since 1970, in place of `expiresIn`. */
  readonly expiresAt?: number;
}

export interface ReasonOptions {
  /** Signed, and kept in the ledger. */
  readonly reason: string;
}

export interface HoldOptions<Program extends ProgramTypes = AnyProgram> extends Partial<ReasonOptions> {
  /** Default: every kind. */
  readonly kind?: Kind<Program>;
}

/** An id, or an entry of `inbox()`. An entry is answered only if its payload and reason are still those that wait. */
export type Answerable = string | Pick<Waiting, 'intent' | 'payload' | 'reason'>;

/** Each call signs one record and files it. A grant or a mandate gives its id. */
export interface SigningCalls<Program extends ProgramTypes = AnyProgram> extends JudgingCalls {
  grant(credential: string, scopes: readonly string[], options?: LifeOptions): Promise<string>;
  /** An agent passes on part of its own mandate, which is `parent` if it holds several. Without `allows` or an end, it has the parent's. */
  mandate(
    agent: string,
    allows?: readonly Allowed<Program>[],
    options?: LifeOptions & { readonly parent?: string },
  ): Promise<string>;
  revoke(id: string, options?: NoteOptions): Promise<void>;
  approve(intent: Answerable, options?: NoteOptions): Promise<void>;
  deny(intent: Answerable, options?: NoteOptions): Promise<void>;
  resolve(intent: string, options: ReasonOptions & { readonly happened: boolean }): Promise<void>;
  retry(intent: string, options: ReasonOptions): Promise<void>;
  abandon(instance: string, options: ReasonOptions): Promise<void>;
  pause(options?: HoldOptions<Program>): Promise<void>;
  resume(options?: HoldOptions<Program>): Promise<void>;
}

export interface KeyOptions {
  /** The name of one of the user's keys, or the path of a key file. Default: as for `poly admit`. */
  readonly key?: string;
  readonly passphrase?: string;
}
