// The key with which workers sign roots and anchors. It is neither a person's nor an agent's, and vouches for nothing else.
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from 'node:crypto';
import { canonicalJson } from '@poly-lang/core';

export interface RuntimeKey {
  /** The 32 bytes of Ed25519, in base64url. */
  readonly publicKey: string;
  readonly privateKey: KeyObject;
}

export interface Signed<Statement> {
  readonly statement: Statement;
  readonly publicKey: string;
  readonly signature: string;
}

type Purpose = 'root' | 'anchor';

const message = (purpose: Purpose, statement: unknown): Buffer =>
  Buffer.from(`poly ${purpose} 1\n${canonicalJson(statement)}`);

export const newKeyText = (): string =>
  generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }) as string;

export function keyFromText(pem: string): RuntimeKey {
  const privateKey = createPrivateKey(pem);
  return { privateKey, publicKey: createPublicKey(privateKey).export({ format: 'jwk' }).x as string };
}

export function signed<Statement>(key: RuntimeKey, purpose: Purpose, statement: Statement): Signed<Statement> {
  const signature = sign(null, message(purpose, statement), key.privateKey).toString('base64url');
  return { statement, publicKey: key.publicKey, signature };
}

/** Whether the key that it names signed it. Whether to trust that key is for the caller. */
export function isSigned(purpose: Purpose, { statement, publicKey, signature }: Signed<unknown>): boolean {
  try {
    const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x: publicKey }, format: 'jwk' });
    return verify(null, message(purpose, statement), key, Buffer.from(signature, 'base64url'));
  } catch {
    return false;
  }
}
