// DSSE, with exactly one signature. The payload's type is signed with it, so no record passes for another kind.
import { type KeyObject, sign, verify } from 'node:crypto';
import { canonicalJson, isObject, type JsonObject } from '@poly-lang/core';
import type { Signer } from './keys.ts';

export type Envelope = {
  readonly payloadType: string;
  readonly payload: string;
  readonly signatures: readonly { readonly keyid: string; readonly sig: string }[];
};

/** What an envelope says, before anything is known of who said it. */
export interface Unsealed {
  readonly payloadType: string;
  readonly payload: JsonObject;
  readonly keyId: string;
  readonly isSignedBy: (publicKey: KeyObject) => boolean;
}

const signedBytes = (type: string, payload: Buffer): Buffer =>
  Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${payload.length} `), payload]);

export function seal({ id, privateKey }: Signer, payloadType: string, json: object): Envelope {
  const payload = Buffer.from(canonicalJson(json));
  const sig = sign(null, signedBytes(payloadType, payload), privateKey).toString('base64');
  return { payloadType, payload: payload.toString('base64'), signatures: [{ keyid: id, sig }] };
}

/** Node passes over what is not base64, which would give one record many spellings. */
function strictBase64(text: unknown): Buffer | undefined {
  if (typeof text !== 'string') return undefined;
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? bytes : undefined;
}

export function objectIn(text: string): JsonObject | undefined {
  try {
    const json: unknown = JSON.parse(text);
    return isObject(json) ? json : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if it is no envelope. */
export function unseal(envelope: unknown): Unsealed | undefined {
  if (!isObject(envelope) || !Array.isArray(envelope.signatures) || envelope.signatures.length !== 1) return undefined;
  const { payloadType } = envelope;
  const [signature] = envelope.signatures;
  if (typeof payloadType !== 'string' || !isObject(signature) || typeof signature.keyid !== 'string') return undefined;
  const [bytes, sig] = [strictBase64(envelope.payload), strictBase64(signature.sig)];
  const payload = bytes && objectIn(bytes.toString());
  if (!bytes || !sig || !payload) return undefined;
  const isSignedBy = (publicKey: KeyObject): boolean => verify(null, signedBytes(payloadType, bytes), publicKey, sig);
  return { payloadType, payload, keyId: signature.keyid, isSignedBy };
}
