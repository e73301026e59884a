// `poly.accepted`: signed acceptances on their way into a certificate. Each is of one objection to one build.
import { join } from 'node:path';
import { Failure } from '@poly-lang/core';
import { formatOne, listAt, parseJson } from '@poly-lang/pins/files';
import { type Envelope, orFailure, type Signer, signRecord, type Trusted, verifyRecord } from '@poly-lang/trust';
import { jsonText, readIfThere, replaceFile } from './disk.ts';
import type { Raised } from './objections.ts';
import { ACCEPTANCES_PATH } from './places.ts';
import type { Objection } from './results.ts';

export interface Acceptance extends Objection {
  readonly envelope: Envelope;
}

export function signAcceptance(
  signer: Signer,
  project: string,
  build: string,
  raised: Raised,
  reason: string,
): Envelope {
  return signRecord(signer, 'acceptance', project, { build, id: raised.id, message: raised.message, reason });
}

/** Those that are good now, and are of this build. */
export function goodAcceptances(envelopes: readonly unknown[], build: string, trusted: Trusted): Acceptance[] {
  return envelopes.flatMap((envelope) => {
    const record = orFailure(() => verifyRecord(envelope, { type: 'acceptance', ...trusted }));
    if (record instanceof Failure || record.body.build !== build) return [];
    const { id, message, reason } = record.body;
    const accepted = { by: record.signer.name, reason: String(reason) };
    return [{ id: String(id), message: String(message), accepted, envelope: envelope as Envelope }];
  });
}

export function readAcceptances(root: string): unknown[] {
  const bytes = readIfThere(join(root, ACCEPTANCES_PATH));
  if (!bytes) return [];
  const list = orFailure(() => listAt(formatOne(parseJson(bytes)).acceptances, 'acceptances', (each) => each));
  if (!(list instanceof Failure)) return list;
  throw new Failure(
    `${ACCEPTANCES_PATH} cannot be used: ${list.message}. Put back a good copy, or delete it and accept again.`,
  );
}

export function writeAcceptances(root: string, acceptances: readonly unknown[]): void {
  replaceFile(join(root, ACCEPTANCES_PATH), jsonText({ format: 1, acceptances }));
}
