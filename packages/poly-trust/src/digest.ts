import crypto from 'node:crypto';
import { canonicalJson } from '@poly-lang/core';

/** In hexadecimal. The quicker `hash` came with Node 20.12. */
export const sha256 = (bytes: Uint8Array | string): string =>
  crypto.hash ? crypto.hash('sha256', bytes) : crypto.createHash('sha256').update(bytes).digest('hex');

export const digestOf = (json: unknown): string => sha256(canonicalJson(json));
