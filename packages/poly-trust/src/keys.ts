import { createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { Failure, type JsonObject } from '@poly-lang/core';
import { sha256 } from './digest.ts';

export type KeyKind = 'person' | 'agent';

export interface KeyEntry {
  readonly id: string;
  readonly name: string;
  readonly kind: KeyKind;
  readonly publicKey: KeyObject;
  readonly claims: JsonObject;
  readonly revoked: boolean;
  /** What a store took from it before this time stays good history. Without it, nothing of a revoked key's does. */
  readonly revokedSince?: number;
  /** It signs changes to the keyrings, and nothing else. */
  readonly recovery?: true;
  /** A project's development key, which is present only under `--dev`. */
  readonly dev: boolean;
}

/** Both keyrings, as they are at one moment. */
export interface Keyrings {
  /** Oldest first, revoked ones too. */
  readonly keys: readonly KeyEntry[];
  readonly find: (id: string) => KeyEntry | undefined;
}

export interface Signer {
  readonly id: string;
  readonly name: string;
  readonly kind: KeyKind;
  readonly privateKey: KeyObject;
}

/** No entry of a keyring may have this name. */
export const DEV_NAME = 'dev';

const PREFIX = 'ed25519:';

export const newPrivateKey = (): KeyObject => generateKeyPairSync('ed25519').privateKey;

/** Of a public key, or of the public half of a private one. */
export function publicKeyText(key: KeyObject): string {
  const spki = (key.type === 'private' ? createPublicKey(key) : key).export({ format: 'der', type: 'spki' });
  return PREFIX + spki.subarray(-32).toString('base64url');
}

export function parsePublicKey(text: unknown): KeyObject {
  if (typeof text === 'string' && /^ed25519:[\w-]{43}$/.test(text)) {
    const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: text.slice(PREFIX.length) } });
    if (publicKeyText(key) === text) return key;
  }
  throw new Failure(`A public key is \`${PREFIX}\` and 43 more characters, as \`poly keys new\` prints it.`);
}

/** No token is verified with a shorter key. */
export const RSA_BITS_MIN = 2048;

export function isUsableJwk(key: JsonObject): boolean {
  try {
    const { modulusLength = RSA_BITS_MIN } = createPublicKey({ format: 'jwk', key }).asymmetricKeyDetails ?? {};
    return modulusLength >= RSA_BITS_MIN;
  } catch {
    return false;
  }
}

export const keyIdOf = (key: KeyObject): string => sha256(publicKeyText(key)).slice(0, 32);

export function signerOf(name: string, kind: KeyKind, privateKey: KeyObject): Signer {
  return { id: keyIdOf(privateKey), name, kind, privateKey };
}

export function keyringsOf(keys: readonly KeyEntry[]): Keyrings {
  const byId = new Map(keys.map((key) => [key.id, key]));
  return { keys, find: (id) => byId.get(id) };
}

/** For judging what a store took at this time of its own. A signature's date is only its signer's word. */
export function keyringsAt(keyrings: Keyrings, filedAt: number | undefined): Keyrings {
  const wasGood = ({ revokedSince }: KeyEntry): boolean =>
    revokedSince !== undefined && typeof filedAt === 'number' && filedAt < revokedSince;
  if (!keyrings.keys.some(wasGood)) return keyrings;
  return keyringsOf(keyrings.keys.map((key) => (wasGood(key) ? { ...key, revoked: false } : key)));
}

/** It counts as a person, unless the keyrings know the key as something else. */
export function withDevKey(keyrings: Keyrings, publicKey: KeyObject): Keyrings {
  const id = keyIdOf(publicKey);
  if (keyrings.find(id)) return keyrings;
  const entry: KeyEntry = { id, name: DEV_NAME, kind: 'person', publicKey, claims: {}, revoked: false, dev: true };
  return keyringsOf([...keyrings.keys, entry]);
}

/** A name is a file's name too, so it is the same on every file system. */
export function refuseBadKeyName(name: unknown): asserts name is string {
  if (name === DEV_NAME) throw new Failure('The name `dev` is kept for development keys. Choose another.');
  if (typeof name === 'string' && /^[a-z\d][a-z\d._@-]{0,63}$/.test(name)) return;
  throw new Failure(
    `${JSON.stringify(String(name).slice(0, 100))} cannot name a key. Use up to 64 lower-case letters, digits and . _ @ -, starting with a letter or digit.`,
  );
}
