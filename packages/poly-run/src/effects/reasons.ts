import { clipped, printable } from '@poly-lang/core';

const QUOTE_LENGTH_MAX = 200;

/** What a handler wrote, fit for the ledger and for a terminal. */
export const quoted = (text: string): string => printable(clipped(text, QUOTE_LENGTH_MAX));

export const TOO_LATE = { kind: 'unsent', reason: 'its time ran out before it could leave' } as const;
