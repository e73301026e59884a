import { join } from 'node:path';
import { Failure } from '@poly-lang/core';
import { DEV_NAME, readUnverified } from '@poly-lang/trust';
import { readIfThere } from '../admission/disk.ts';
import { CERTIFICATE_PATH } from '../admission/places.ts';
import { verifyProject } from '../admission/verify.ts';

function claimedSigner(text: string): string {
  try {
    return readUnverified(JSON.parse(text), 'certificate').signedBy;
  } catch {
    throw new Failure('poly.cert is damaged, or needs a newer Poly. Put back the last good one, or delete it.');
  }
}

/** Whether `poly run --dev` must admit the program first. Throws `Failure` where that would replace a person's certificate. */
export async function needsDevAdmission(root: string): Promise<boolean> {
  const text = readIfThere(join(root, CERTIFICATE_PATH))?.toString();
  if (text === undefined) return true;
  const signer = claimedSigner(text);
  const { verified, problems } = await verifyProject(root, { dev: true });
  if (verified || signer === DEV_NAME) return !verified;
  throw new Failure(
    `${problems[0].message} \`poly run --dev\` does not replace the poly.cert that ${signer} signed. ` +
      'Run `poly admit`, or `poly admit --dev` to replace it.',
  );
}
