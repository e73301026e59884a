// The certificate that an admission replaces. Whoever edits the project could delete it, or put back an older one, so
// the last that a person signed here is also kept in their configuration.
import { join } from 'node:path';
import { Failure } from '@poly-lang/core';
import {
  type CertificateBody,
  type KeyEntry,
  orFailure,
  readCertificate,
  type Trusted,
  verifyCertificate,
} from '@poly-lang/trust';
import { readIfThere, replaceFile } from './disk.ts';
import { CERTIFICATE_PATH, ownerFolder } from './places.ts';

export interface Earlier {
  readonly text: string;
  readonly project: string;
  readonly body: CertificateBody;
  /** Null if its signatures are not good now. It can then ask for acceptances, and vouch for nothing. */
  readonly signer: KeyEntry | null;
}

export interface History {
  /** The project's `poly.cert`. */
  readonly current: Earlier | null;
  /** What a new build is compared with, the most trusted first. */
  readonly baselines: readonly Earlier[];
  /** The highest that a person is known to have signed, even with a key that has been revoked since. */
  readonly serial: number;
  readonly notes: readonly string[];
}

const keptPath = (project: string): string => join(ownerFolder(), 'admitted', `${project}.cert`);

export const keepCertificate = (project: string, text: string): void => replaceFile(keptPath(project), text);

function readEarlier(path: string, trusted: Trusted): Earlier | Failure | null {
  const text = readIfThere(path)?.toString();
  if (text === undefined) return null;
  const read = orFailure(() => readCertificate(text));
  if (read instanceof Failure) {
    return new Failure(
      `${path} cannot be compared with this build. ${read.message} Put back the last good one, or delete it to admit without that comparison.`,
    );
  }
  const verified = orFailure(() => verifyCertificate(text, trusted));
  return { text, ...read, signer: verified instanceof Failure ? null : verified.signer };
}

function doubtAbout(present: Earlier | null, kept: Earlier | null, project: string): string {
  if (present && present.project !== project)
    return `The project was ${present.project}, and is now ${project}. Under a new name it shares no store, record or idempotency key with the old.`;
  if (kept && kept.text !== present?.text)
    return 'poly.cert is not the last certificate that was signed on this computer, so the build was compared with that one too.';
  if (kept)
    return 'The signatures of the last certificate are no longer good. The build was compared with it all the same.';
  const cause = present ? 'poly.cert is not signed by a person whose key is good' : 'There is no earlier certificate';
  return `${cause}, so nothing shows whether a property was dropped. Read the list above.`;
}

export function readHistory(root: string, trusted: Trusted, dev: boolean): History {
  const current = readEarlier(join(root, CERTIFICATE_PATH), trusted);
  const kept = dev ? null : readEarlier(keptPath(trusted.project), trusted);
  if (kept instanceof Failure) throw kept;
  if (current instanceof Failure && (!kept || current.message.includes('newer Poly'))) throw current;
  const present = current instanceof Failure ? null : current;
  const serial = Math.max(kept?.body.serial ?? 0, present?.signer ? present.body.serial : 0);
  const isLatest = present?.signer && (!kept || present.text === kept.text || present.body.serial > kept.body.serial);
  if (isLatest) return { current: present, baselines: [present], serial, notes: [] };
  const baselines = [kept, present].filter((each) => each !== null);
  return { current: present, baselines, serial, notes: dev ? [] : [doubtAbout(present, kept, trusted.project)] };
}
