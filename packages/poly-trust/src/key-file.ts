// A private key as it is stored. A person's is encrypted under scrypt: PKCS #8's own encryption, as Node offers it, is quick to guess.
import {
  createCipheriv,
  createDecipheriv,
  createPrivateKey,
  type KeyObject,
  randomBytes,
  scryptSync,
} from 'node:crypto';
import { Failure, isObject } from '@poly-lang/core';
import { type KeyKind, parsePublicKey, publicKeyText, type Signer, signerOf } from './keys.ts';

export interface KeyFile {
  readonly format: 1;
  readonly name: string;
  readonly kind: KeyKind;
  readonly publicKey: string;
  /** PKCS #8, in base64. */
  readonly privateKey: string;
  /** AES-256-GCM, under scrypt with N = 2^cost, r = 8 and p = 1. */
  readonly lock: { readonly cost: number; readonly salt: string; readonly nonce: string; readonly tag: string } | null;
}

const COST = 16;
const COST_MAX = 20;
const CIPHER = 'aes-256-gcm';

const bytesOf = (base64: string): Buffer => Buffer.from(base64, 'base64');

const stretch = (passphrase: string, salt: Buffer, cost: number): Buffer =>
  scryptSync(passphrase.normalize(), salt, 32, { N: 2 ** cost, maxmem: 2 ** (cost + 11) });

export function lockKey({ name, kind, privateKey }: Signer, passphrase: string | null): KeyFile {
  const heading = { format: 1, name, kind, publicKey: publicKeyText(privateKey) } as const;
  const plain = privateKey.export({ format: 'der', type: 'pkcs8' });
  if (passphrase === null) return { ...heading, privateKey: plain.toString('base64'), lock: null };
  const [salt, nonce] = [randomBytes(16), randomBytes(12)];
  const cipher = createCipheriv(CIPHER, stretch(passphrase, salt, COST), nonce);
  const locked = Buffer.concat([cipher.update(plain), cipher.final()]).toString('base64');
  const tag = cipher.getAuthTag().toString('base64');
  const lock = { cost: COST, salt: salt.toString('base64'), nonce: nonce.toString('base64'), tag };
  return { ...heading, privateKey: locked, lock };
}

/** Throws `Failure` with a clause that says what is wrong. */
export function keyFileIn(json: unknown): KeyFile {
  const { format, name, kind, publicKey, privateKey, lock } = isObject(json) ? json : ({} as Record<string, unknown>);
  if (typeof format === 'number' && format > 1) throw new Failure(`it has format ${format}, which needs a newer Poly`);
  const isLock = isObject(lock) && Number.isInteger(lock.cost) && Number(lock.cost) <= COST_MAX;
  const texts = [name, publicKey, privateKey, ...(isLock ? [lock.salt, lock.nonce, lock.tag] : [])];
  const isWhole = format === 1 && (isLock || lock === null) && texts.every((text) => typeof text === 'string');
  if (!isWhole || (kind !== 'person' && kind !== 'agent')) throw new Failure("it is not a key file of Poly's");
  parsePublicKey(publicKey);
  return json as KeyFile;
}

function privateKeyIn({ privateKey, lock }: KeyFile, passphrase: string): KeyObject {
  const read = (key: Buffer): KeyObject => createPrivateKey({ key, format: 'der', type: 'pkcs8' });
  if (!lock) return read(bytesOf(privateKey));
  const decipher = createDecipheriv(CIPHER, stretch(passphrase, bytesOf(lock.salt), lock.cost), bytesOf(lock.nonce));
  decipher.setAuthTag(bytesOf(lock.tag));
  return read(Buffer.concat([decipher.update(bytesOf(privateKey)), decipher.final()]));
}

export function unlockKey(file: KeyFile, passphrase = '', ifWrong = 'Try again.'): Signer {
  try {
    const privateKey = privateKeyIn(file, passphrase);
    if (publicKeyText(privateKey) === file.publicKey) return signerOf(file.name, file.kind, privateKey);
  } catch {
    if (file.lock) throw new Failure(`That is not the passphrase of the key ${file.name}. ${ifWrong}`);
  }
  throw new Failure(`The file of the key ${file.name} is damaged. Put back a copy of it, or make a new key.`);
}
