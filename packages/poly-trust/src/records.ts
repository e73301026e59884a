// Signed records, nearly all of which only a person may sign. Every kind, certificates too, is judged by the one function `verifyRecord`.
import { Failure, isObject, type JsonObject } from '@poly-lang/core';
import { type Envelope, seal, type Unsealed, unseal } from './envelope.ts';
import { DEV_NAME, type KeyEntry, type Keyrings, type Signer } from './keys.ts';

export const RECORD_TYPES = [
  ...(['approval', 'acceptance', 'verdict', 'adjudication', 'resolution'] as const),
  ...(['certificate', 'grant', 'mandate', 'revocation', 'keyring-change'] as const),
  ...(['settlement', 'retry', 'abandonment', 'pause', 'resumption'] as const),
] as const;

/** All that an agent may sign: passing on part of its mandate, and taking that back. Neither adds to what a person gave. */
const AGENT_RECORD_TYPES = ['delegation', 'withdrawal'] as const;

export type RecordType = (typeof RECORD_TYPES | typeof AGENT_RECORD_TYPES)[number];

/** What a record says of itself. */
export interface Claimed {
  readonly project: string;
  readonly signedBy: string;
  readonly body: JsonObject;
}

export interface Expected {
  readonly type: RecordType;
  readonly project: string;
  readonly keyrings: Keyrings;
}

const FORMAT = 1;
const STATEMENT = 'https://in-toto.io/Statement/v1';
const PREDICATE = 'urn:poly-lang:certificate';

const payloadTypeOf = (type: RecordType): string =>
  type === 'certificate' ? 'application/vnd.in-toto+json' : `application/vnd.poly.${type}+json`;

const quoted = (text: string): string => JSON.stringify(text.slice(0, 100));

export function refuseAgent({ kind, name }: Pick<Signer, 'kind' | 'name'>, type: RecordType): void {
  if (kind !== 'person' && !AGENT_RECORD_TYPES.some((each) => each === type))
    throw new Failure(`The key ${name} is an agent's, and only a person may sign this ${type}. Use a person's key.`);
}

/** A certificate is an in-toto statement: its body's `subject` is the statement's, and the rest is the predicate. */
export function signRecord(signer: Signer, type: RecordType, project: string, body: object): Envelope {
  refuseAgent(signer, type);
  const heading = { format: FORMAT, project, signedBy: signer.name };
  if (type !== 'certificate') return seal(signer, payloadTypeOf(type), { ...heading, body });
  const { subject, ...rest } = body as JsonObject;
  const statement = { _type: STATEMENT, subject, predicateType: PREDICATE, predicate: { ...rest, ...heading } };
  return seal(signer, payloadTypeOf(type), statement);
}

function contentOf(payload: JsonObject, type: RecordType): JsonObject {
  if (type !== 'certificate') return payload;
  const { _type, subject, predicateType, predicate } = payload;
  if (_type !== STATEMENT || predicateType !== PREDICATE || !isObject(predicate)) return {};
  const { format, project, signedBy, ...rest } = predicate;
  return { format, project, signedBy, body: subject === undefined ? rest : { subject, ...rest } };
}

function open(envelope: unknown, type: RecordType): Unsealed & Claimed {
  const damaged = (): Failure => new Failure(`The ${type} is damaged: it is not a signed record of Poly's.`);
  const unsealed = unseal(envelope);
  if (!unsealed) throw damaged();
  if (unsealed.payloadType !== payloadTypeOf(type))
    throw new Failure(`This is no ${type}: it is a record of the type ${quoted(unsealed.payloadType)}.`);
  const { format, project, signedBy, body } = contentOf(unsealed.payload, type);
  if (typeof format === 'number' && format > FORMAT)
    throw new Failure(`The ${type} has format ${format}, which needs a newer Poly.`);
  if (format !== FORMAT || typeof project !== 'string' || typeof signedBy !== 'string' || !isObject(body))
    throw damaged();
  return { ...unsealed, project, signedBy, body };
}

/** What an envelope says that it is. */
export function recordTypeOf(envelope: unknown): RecordType | undefined {
  const claimed = isObject(envelope) && envelope.payloadType;
  return [...RECORD_TYPES, ...AGENT_RECORD_TYPES].find((type) => payloadTypeOf(type) === claimed);
}

/** Nothing in the result is vouched for. Throws `Failure`. */
export function readUnverified(envelope: unknown, type: RecordType): Claimed {
  const { project, signedBy, body } = open(envelope, type);
  return { project, signedBy, body };
}

function whyUnknown(type: RecordType, { keyId, signedBy }: Unsealed & Claimed, { keys }: Keyrings): string {
  if (signedBy === DEV_NAME) {
    return keys.some(({ dev }) => dev)
      ? `The ${type} is signed by another development key than this folder's. Sign it again here, with \`--dev\`.`
      : `The ${type} is signed by a development key, which counts only with \`--dev\`, in the folder that has it. Give \`--dev\`, or have a person sign it.`;
  }
  const known = keys.some(({ dev }) => !dev) ? 'that key is not in the keyrings' : 'there are no keyrings here';
  return (
    `The ${type} says that ${quoted(signedBy)} signed it, with the key ${quoted(keyId)}, and ${known}. ` +
    "Get the owner's keyrings with `poly keys import`, or name them in POLY_KEYRINGS."
  );
}

/** Throws `Failure` unless someone who may, and whose key is good now, signed it, as this type and for this project. */
export function verifyRecord(
  envelope: unknown,
  { type, project, keyrings }: Expected,
): { readonly signer: KeyEntry; readonly body: JsonObject } {
  const record = open(envelope, type);
  const signer = keyrings.find(record.keyId);
  // What was signed as `dev` stays so, even if its key is slipped into a keyring under another name.
  if (!signer || (record.signedBy === DEV_NAME && !signer.dev)) throw new Failure(whyUnknown(type, record, keyrings));
  if (!record.isSignedBy(signer.publicKey))
    throw new Failure(`The ${type} was changed after ${signer.name} signed it. Put back the one that was signed.`);
  refuseAgent(signer, type);
  if (signer.revoked)
    throw new Failure(`The ${type} is signed by ${signer.name}, whose key is revoked. Sign it again with a good key.`);
  if (signer.recovery && type !== 'keyring-change')
    throw new Failure(
      `The ${type} is signed by ${signer.name}, a recovery key, which only changes the keyrings. Use a person's own key.`,
    );
  if (record.project !== project)
    throw new Failure(`The ${type} is for the project ${quoted(record.project)}, and this is ${quoted(project)}.`);
  return { signer, body: record.body };
}
