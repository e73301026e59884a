// The signed records that the gate reads. Users store them: add keys, and change none. Times are milliseconds since 1970.
import type { Json } from '@poly-lang/core';
import { isId, isText, isTime, listOf, objectOf, orNull, readerOf, type Signed, tableOf } from './forms.ts';

export interface Grant extends Signed {
  readonly credential: string;
  readonly scopes: readonly string[];
  readonly expiresAt: number;
}

/** What a mandate allows of one kind. Each entry is for a parameter, in every single effect. */
export interface Allowance {
  readonly kind: string;
  readonly values: Readonly<Record<string, readonly Json[]>>;
  readonly ceilings: Readonly<Record<string, number>>;
}

/** A person's `mandate`, or a `delegation`, by which the agent of `parent` passes part of that on. */
export interface Mandate extends Signed {
  readonly agent: string;
  /** The id of the agent's key, where it has one, so that a later key of the same name inherits nothing. */
  readonly key: string | null;
  readonly parent: string | null;
  readonly allows: readonly Allowance[];
  readonly expiresAt: number;
}

/** A person's `revocation` of any grant or mandate, or an agent's `withdrawal` of a delegation of its own. */
export interface Revocation extends Signed {
  readonly record: string;
}

export interface Approval extends Signed {
  readonly answer: 'approve' | 'deny';
  readonly intent: string;
  /** The digest of its kind and data. */
  readonly payload: string;
  readonly reason: string;
  readonly expiresAt: number;
}

/** A record in a store, as it is judged at one moment. */
export interface Standing<Body> {
  readonly id: string;
  readonly by: string;
  readonly body: Body;
  /** Why it does not count, whatever the time, as `is revoked`. */
  readonly flaw: string | null;
}

const ALLOWANCE = { kind: isText, values: tableOf(listOf(() => true)), ceilings: tableOf(Number.isFinite) };

export const readGrant = readerOf<Grant>('grant', { credential: isText, scopes: listOf(isText), expiresAt: isTime });

export const readMandate = readerOf<Mandate>('mandate', {
  agent: isText,
  key: orNull(isText),
  parent: orNull(isId),
  allows: listOf(objectOf(ALLOWANCE)),
  expiresAt: isTime,
});

export const readRevocation = readerOf<Revocation>('revocation', { record: isId });

export const readApproval = readerOf<Approval>('approval', {
  answer: (json) => json === 'approve' || json === 'deny',
  intent: isText,
  payload: isId,
  reason: isText,
  expiresAt: isTime,
});

/** Why it does not count at this time, if it does not. */
export function whyVoid({ flaw, body }: Standing<{ readonly expiresAt: number }>, now: number): string | null {
  return flaw ?? (now < body.expiresAt ? null : `expired at ${new Date(body.expiresAt).toISOString()}`);
}

export const shortId = ({ id }: { readonly id: string }): string => id.slice(0, 12);
