// A project from its source: built and admitted in memory, by a key that lasts as long as the test.
import { join } from 'node:path';
import { Failure, verdictOf } from '@poly-lang/core';
import { renderCheck } from '@poly-lang/report';
import {
  type KeyEntry,
  type KeyKind,
  keyringsOf,
  newPrivateKey,
  type OpenBuild,
  openCertified,
  parsePublicKey,
  publicKeyText,
  refuseBadKeyName,
  type Signer,
  signCertificate,
  signerOf,
} from '@poly-lang/trust';
import { compile } from '../admission/compile.ts';
import { readIfThere } from '../admission/disk.ts';
import { thisPoly } from '../admission/evidence.ts';
import type { OpenProject } from '../admission/open.ts';
import { SETTINGS_PATH } from '../admission/places.ts';
import { firstSettings } from '../admission/set-up.ts';

export const TESTER = 'test-person';

export interface TestProject extends OpenProject {
  /** Makes the key, and adds it to the keyrings, the first time that it is named. */
  signer(name: string, kind: KeyKind): Signer;
}

function createKeys(): Pick<TestProject, 'keyrings' | 'signer'> {
  const signers = new Map<string, Signer>();
  let keyrings = keyringsOf([]);
  function signer(name: string, kind: KeyKind): Signer {
    const known = signers.get(name);
    if (known) return known;
    refuseBadKeyName(name);
    const made = signerOf(name, kind, newPrivateKey());
    const publicKey = parsePublicKey(publicKeyText(made.privateKey));
    const entry: KeyEntry = { id: made.id, name, kind, publicKey, claims: {}, revoked: false, dev: false };
    keyrings = keyringsOf([...keyrings.keys, entry]);
    signers.set(name, made);
    return made;
  }
  return { signer, keyrings: () => keyrings };
}

export async function openFromSource(root: string): Promise<TestProject> {
  // Where the program has an error any settings will do, and the check then says what it is.
  const settingsFile =
    readIfThere(join(root, SETTINGS_PATH)) ??
    Buffer.from(firstSettings(root, 'test') ?? '{ "format": 1, "project": "test" }');
  // The search stops at once. A test should not wait for it, and may well be about a program that has findings.
  const { project, sources, result, build } = await compile(
    root,
    { maxStates: 1, threads: 1 },
    { settingsFile, isTolerated: ({ code }) => verdictOf(code) !== 'REFUSED' },
  );
  if (!build) {
    const diagnostics = result.diagnostics.filter(({ code }) => verdictOf(code) === 'REFUSED');
    const errors = renderCheck({ ...result, diagnostics, checked: [] }, sources, false);
    throw new Failure(`The program in ${root} cannot be run.\n\n${errors}`);
  }
  const { keyrings, signer } = createKeys();
  const { subject, oncePer, outputs } = build;
  const certificate = signCertificate(signer(TESTER, 'person'), project, {
    ...{ subject, oncePer, poly: thisPoly(), serial: 1, verdict: 'FINDINGS' },
    ...{ checked: [], assumptions: [], oncePerAccepted: [], acceptances: [] },
  });
  const openBuild: OpenBuild = (text, read) => openCertified(text, read, { project, keyrings: keyrings() });
  const files = new Map([[SETTINGS_PATH, settingsFile], ...outputs]);
  const certified = openBuild(certificate, (path) => files.get(path) ?? readIfThere(join(root, path)));
  return { root, project, build: certified, openBuild, keyrings, signer };
}
