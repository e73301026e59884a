// A secret is read anew for each attempt, so that changing one needs no restart.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CredentialPlan, Manifest, Performer } from '@poly-lang/core';

const SECRET_BYTES_MAX = 8192;

export interface Credential {
  readonly name: string;
  /** In lower case. */
  readonly header: string;
  readonly value: string;
  readonly secret: string;
}

export function credentialsOf({ credentials }: Manifest, performer: Performer): CredentialPlan[] {
  const names =
    performer.kind === 'handler' ? performer.credentials : performer.kind === 'http' ? [performer.credential] : [];
  return credentials.filter(({ name }) => names.includes(name));
}

function readSecretFile(path: string): string | undefined {
  try {
    const entry = statSync(path);
    return entry.isFile() && entry.size <= SECRET_BYTES_MAX ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** The credential, or why it cannot be had. `given` stands in for the variable or file. */
export function readCredential(
  { name, from, header, scheme }: CredentialPlan,
  root: string,
  given?: string,
): Credential | string {
  const [place, absent, text] =
    'env' in from
      ? [`the variable ${from.env}`, 'is not set', given ?? process.env[from.env]]
      : [
          `the file ${from.file}`,
          'cannot be read, or is over 8 KiB',
          given ?? readSecretFile(resolve(root, from.file)),
        ];
  const lack = (flaw: string): string => `the credential ${name} has no secret: ${place} ${flaw}`;
  if (typeof text !== 'string') return lack(absent);
  const secret = text.trim();
  if (secret === '') return lack('is empty');
  if (secret.length > SECRET_BYTES_MAX || /[^ -~]/.test(secret))
    return lack('is not one line of ASCII, of up to 8 KiB');
  return { name, header: header.toLowerCase(), value: scheme === null ? secret : `${scheme} ${secret}`, secret };
}
