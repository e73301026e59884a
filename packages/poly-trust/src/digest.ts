import { createHash } from 'node:crypto';
import { canonicalJson } from '@poly-lang/core';

/** In hexadecimal. */
export const sha256 = (bytes: Uint8Array | string): string => createHash('sha256').update(bytes).digest('hex');

export const digestOf = (json: unknown): string => sha256(canonicalJson(json));
