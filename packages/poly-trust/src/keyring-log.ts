// The keyrings are a chain of changes. The first is signed by the owner that it adds, and each later one by someone
// who is a person, and not revoked, at that point.
import { Failure, isObject, type JsonObject } from '@poly-lang/core';
import { digestOf } from './digest.ts';
import type { Envelope } from './envelope.ts';
import {
  type KeyEntry,
  type KeyKind,
  type Keyrings,
  keyIdOf,
  keyringsOf,
  parsePublicKey,
  refuseBadKeyName,
  type Signer,
} from './keys.ts';
import { readUnverified, signRecord, verifyRecord } from './records.ts';

export type KeyringChange =
  | {
      readonly change: 'add';
      readonly name: string;
      readonly kind: KeyKind;
      readonly publicKey: string;
      readonly claims: JsonObject;
      readonly recovery?: true;
    }
  | { readonly change: 'claims'; readonly id: string; readonly claims: JsonObject }
  | { readonly change: 'revoke'; readonly id: string; readonly since?: number };

export interface KeyringLog {
  readonly changes: readonly Envelope[];
  /** The digest of the last change, which stands for them all. */
  readonly head: string | null;
  readonly keyrings: Keyrings;
}

export const EMPTY_LOG: KeyringLog = { changes: [], head: null, keyrings: keyringsOf([]) };

/** Keyrings belong to an owner, and no project can have this name. */
const EVERY_PROJECT = '*';

const isGoodPerson = ({ kind, revoked }: KeyEntry): boolean => kind === 'person' && !revoked;

function entryToAdd({ keys, find }: Keyrings, { name, kind, publicKey: text, claims, recovery }: JsonObject): KeyEntry {
  refuseBadKeyName(name);
  if ((kind !== 'person' && kind !== 'agent') || !isObject(claims)) throw new Failure('An entry is damaged.');
  const publicKey = parsePublicKey(text);
  const id = keyIdOf(publicKey);
  const same = find(id);
  if (same) {
    const state = same.revoked ? 'and is revoked for good' : 'and no key has two entries';
    throw new Failure(`That key is already the ${same.kind} ${same.name}'s, ${state}. Make a new key.`);
  }
  if (keys.some((key) => key.name === name && !key.revoked))
    throw new Failure(`There is a key named ${name} already. Choose another name, or revoke that key first.`);
  return { id, name, kind, publicKey, claims, revoked: false, dev: false, ...(recovery === true && { recovery }) };
}

/** A theft may turn out to be older than was thought. Nothing that a revocation has voided is made good again. */
export const voidsMore = ({ revoked, revokedSince }: KeyEntry, since: number | undefined): boolean =>
  !revoked || (revokedSince !== undefined && (since === undefined || since < revokedSince));

/** Throws `Failure` if the change cannot be made, whoever signs it. */
export function applyChange(keyrings: Keyrings, body: JsonObject): Keyrings {
  if (body.change === 'add') return keyringsOf([...keyrings.keys, entryToAdd(keyrings, body)]);
  const { change, id, claims } = body;
  const revokedSince = Number.isSafeInteger(body.since) ? (body.since as number) : undefined;
  const edit =
    change === 'revoke' ? { revoked: true, revokedSince } : change === 'claims' && isObject(claims) ? { claims } : null;
  if (!edit) throw new Failure('It is a kind of change that needs a newer Poly.');
  const entry = keyrings.find(String(id));
  if (!entry || (change === 'revoke' ? !voidsMore(entry, revokedSince) : entry.revoked))
    throw new Failure('The key that it names is not there, or is revoked.');
  const keys = keyrings.keys.map((key) => (key === entry ? { ...key, ...edit } : key));
  if (!keys.some(isGoodPerson))
    throw new Failure(`${entry.name} is the last person, and nobody else could sign. Add another person first.`);
  return keyringsOf(keys);
}

function extend({ changes, head, keyrings }: KeyringLog, envelope: Envelope): KeyringLog {
  const type = 'keyring-change';
  const signers = head === null ? applyChange(keyrings, readUnverified(envelope, type).body) : keyrings;
  const { body } = verifyRecord(envelope, { type, project: EVERY_PROJECT, keyrings: signers });
  if (body.previous !== head) throw new Failure('It does not follow the change before it.');
  return { changes: [...changes, envelope], head: digestOf(envelope), keyrings: applyChange(keyrings, body) };
}

/** Throws `Failure` at the first change that is not good. */
export function replayKeyrings(changes: readonly unknown[]): KeyringLog {
  return changes.reduce((log: KeyringLog, envelope, at) => {
    try {
      return extend(log, envelope as Envelope);
    } catch (error) {
      throw error instanceof Failure ? new Failure(`Change ${at + 1} is not good. ${error.message}`) : error;
    }
  }, EMPTY_LOG);
}

export function changeKeyrings(log: KeyringLog, signer: Signer, change: KeyringChange, at: Date): KeyringLog {
  const body = { ...change, previous: log.head, at: at.toISOString() };
  return extend(log, signRecord(signer, 'keyring-change', EVERY_PROJECT, body));
}
