// What an operator signs. Users store these: add keys, and change none.
import { type Grant, isBoolean, isCount, isText, orNull, readerOf } from '@poly-lang/gate';

export interface Repair extends Pick<Grant, 'store' | 'signedAt' | 'nonce'> {
  readonly reason: string;
  /** It is a judgement of the store as it was, so it cannot be kept for later. */
  readonly expiresAt: number;
}

export interface Retry extends Repair {
  readonly intent: string;
  /** How many the person knew of. After another, the record is out of date. */
  readonly attempts: number;
}

export interface Settlement extends Retry {
  readonly happened: boolean;
}

export interface Abandonment extends Repair {
  readonly instance: string;
}

/** A `pause` or a `resumption`. */
export interface Pause extends Repair {
  /** Null for every kind. */
  readonly kind: string | null;
}

const REPAIR = { reason: isText, expiresAt: isCount };
const OF_INTENT = { ...REPAIR, intent: isText, attempts: isCount };

export const readRetry = readerOf<Retry>('retry', OF_INTENT);

export const readSettlement = readerOf<Settlement>('settlement', { ...OF_INTENT, happened: isBoolean });

export const readAbandonment = readerOf<Abandonment>('abandonment', { ...REPAIR, instance: isText });

export const readPause = readerOf<Pause>('record', { ...REPAIR, kind: orNull(isText) });
