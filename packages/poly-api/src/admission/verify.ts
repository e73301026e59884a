// Whether a folder is what a person admitted. It needs public keys only, and writes nothing.
import { join } from 'node:path';
import { canonicalJson, Failure, verdictOf } from '@poly-lang/core';
import {
  buildDigest,
  type CertificateBody,
  type Mismatch,
  orFailure,
  readBound,
  readCertificate,
  verifyCertificate,
} from '@poly-lang/trust';
import { goodAcceptances } from './acceptances.ts';
import { readIfThere } from './disk.ts';
import { findingsOf } from './objections.ts';
import { certificateText, watchKeyrings } from './open.ts';
import { CERTIFICATE_PATH, projectFolder } from './places.ts';
import type { Objection, VerifyOptions, VerifyResult } from './results.ts';
import { sourcePaths } from './sources.ts';

type Finding = Pick<VerifyResult, 'verdict' | 'problems'>;

const found = (problems: readonly Mismatch[]): Finding => ({
  verdict: problems.length > 0 ? 'FINDINGS' : 'CLEAN',
  problems,
});

async function rebuild(
  root: string,
  body: CertificateBody,
  acceptances: readonly Objection[],
  options: VerifyOptions,
): Promise<Finding> {
  const [{ compile }, { thisPoly }] = await Promise.all([import('./compile.ts'), import('./evidence.ts')]);
  const { result, build } = await compile(root, options);
  if (!build) {
    const isCutShort = result.diagnostics.some(({ code }) => code === 'PL3903');
    const told = result.diagnostics.filter(({ code }) => !isCutShort || verdictOf(code) !== 'FINDINGS');
    const problems = told.map(({ file, line, code, message }) => ({
      path: file,
      message: `${file}:${line} ${code} ${message}.`,
    }));
    return { verdict: isCutShort ? 'INCONCLUSIVE' : 'FINDINGS', problems };
  }
  const { version } = thisPoly();
  const cause =
    version === body.poly.version ? '' : ` It was admitted with Poly ${body.poly.version}, and this is ${version}.`;
  const [signed, rebuilt] = [body, build].map(
    ({ subject }) => new Map(subject.map(({ name, digest }) => [name, digest.sha256])),
  );
  const differing = [...new Set([...signed.keys(), ...rebuilt.keys()])].filter(
    (path) => signed.get(path) !== rebuilt.get(path),
  );
  const open = findingsOf(result.diagnostics).filter(({ id }) => !acceptances.some((each) => each.id === id));
  const records = (['checked', 'assumptions'] as const).filter(
    (key) => canonicalJson(body[key]) !== canonicalJson(build[key]),
  );
  return found([
    ...differing.map((path) => ({ path, message: `${path} is not what a fresh build gives.${cause}` })),
    ...open.map(({ id, message }) => ({ path: CERTIFICATE_PATH, message: `Nobody accepted ${id}: ${message}.` })),
    ...records.map((key) => ({
      path: CERTIFICATE_PATH,
      message: `What the certificate records under "${key}" is not what a fresh check gives.${cause}`,
    })),
  ]);
}

export async function verifyProject(dir: string, options: VerifyOptions): Promise<VerifyResult> {
  const root = projectFolder(dir, options.cwd);
  const keyrings = watchKeyrings(root, options)();
  const opened = orFailure(() => {
    const text = certificateText(root, options);
    const { project } = readCertificate(text);
    return { project, ...verifyCertificate(text, { project, keyrings }) };
  });
  if (opened instanceof Failure) {
    const problems = [{ path: CERTIFICATE_PATH, message: opened.message }];
    return { ...found(problems), verified: false, rebuilt: false, certificate: null };
  }
  const { project, signer, body } = opened;
  const [digest, files] = [buildDigest(body.subject), body.subject.map(({ name }) => name)];
  const acceptances = goodAcceptances(body.acceptances, digest, { project, keyrings }).map(
    ({ id, message, accepted }) => ({ id, message, accepted }),
  );
  const unbound = sourcePaths(root).filter((path) => !files.includes(path));
  const problems = [
    ...readBound(body.subject, (path) => readIfThere(join(root, path))).mismatches,
    ...unbound.map((path) => ({
      path,
      message: `${path} was added after admission: it is not checked, and will not run.`,
    })),
  ];
  const rebuilt = options.rebuild === true && problems.length === 0;
  const finding = rebuilt ? await rebuild(root, body, acceptances, options) : found(problems);
  const { assumptions, poly } = body;
  const certificate = { project, digest, signedBy: signer.name, poly: poly.version, files, assumptions, acceptances };
  return { ...finding, verified: finding.verdict === 'CLEAN', rebuilt, certificate };
}
