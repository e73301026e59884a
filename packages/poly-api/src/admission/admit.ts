// Build, accept and admit. Each checks afresh, and writes nothing until all that it needs is in hand.
import { join } from 'node:path';
import { checkSources } from '@poly-lang/check';
import { type CheckResult, didYouMean, Failure, type Source, UsageError } from '@poly-lang/core';
import {
  type CertificateBody,
  DEV_NAME,
  digestOf,
  orFailure,
  readUnverified,
  refuseAgent,
  signCertificate,
  type Trusted,
  verifyCertificate,
  verifyRecord,
} from '@poly-lang/trust';
import { environmentFor } from '../environment.ts';
import { type Acceptance, goodAcceptances, readAcceptances, signAcceptance, writeAcceptances } from './acceptances.ts';
import { writeBuild } from './build-folder.ts';
import { type Build, compile } from './compile.ts';
import { replaceFile } from './disk.ts';
import { thisPoly } from './evidence.ts';
import { type History, keepCertificate, readHistory } from './history.ts';
import { ensureDevKey } from './key-files.ts';
import { gateRecord } from './loosenings.ts';
import { changesSince, findingsOf, oncePerId } from './objections.ts';
import { watchKeyrings } from './open.ts';
import { CERTIFICATE_PATH, projectFolder } from './places.ts';
import type { AcceptOptions, AdmitOptions, AdmitResult, BuildOptions, BuildResult, Objection } from './results.ts';
import { ensureSettings } from './set-up.ts';
import { findKey, loadSigner } from './signer.ts';
import { readProjectSources } from './sources.ts';

/** With the texts that its diagnostics point into. */
export interface Outcome<Result> {
  readonly result: Result;
  readonly sources: readonly Source[];
}

interface Candidate {
  readonly root: string;
  readonly build: Build;
  /** With the keyrings as they are at the call. */
  readonly trusted: () => Trusted;
}

interface Review extends Outcome<BuildResult> {
  readonly candidate: Candidate | null;
}

const NO_HISTORY: History = { current: null, baselines: [], serial: 0, notes: [] };

const isAccepted = ({ accepted }: Objection): boolean => accepted !== null;

const unbuilt = (result: CheckResult): BuildResult => ({
  ...result,
  built: false,
  digest: null,
  objections: [],
  notes: [],
});

async function review(root: string, options: BuildOptions): Promise<Review> {
  if (options.dev) {
    const sources = readProjectSources(root);
    if (ensureSettings(root) === 'program-has-errors')
      return { sources, result: unbuilt(await checkSources(sources, environmentFor(options))), candidate: null };
    ensureDevKey(root);
  }
  const { project, sources, result, build } = await compile(root, options);
  const keyrings = watchKeyrings(root, options);
  const candidate = build && { root, build, trusted: () => ({ project, keyrings: keyrings() }) };
  return { sources, result: { ...unbuilt(result), digest: build?.digest ?? null }, candidate };
}

function judge(
  { root, build, trusted }: Candidate,
  { diagnostics }: CheckResult,
  { baselines, current }: History,
): { readonly objections: Objection[]; readonly acceptances: Acceptance[] } {
  const bodies = baselines.map(({ body }) => body);
  const raised = [...findingsOf(diagnostics), ...changesSince(bodies, build)];
  const carried = current?.body.acceptances ?? [];
  if (raised.length + carried.length === 0) return { objections: [], acceptances: [] };
  // The same build, admitted again, keeps the acceptances that it was admitted with.
  const good = goodAcceptances([...carried, ...readAcceptances(root)], build.digest, trusted());
  const byId = new Map(good.map((acceptance) => [acceptance.id, acceptance]));
  const objections = raised.map((each) => ({ ...each, accepted: byId.get(each.id)?.accepted ?? null }));
  return { objections, acceptances: [...byId.values()] };
}

/** It needs no key. It knows nothing of earlier certificates, and so is the same wherever it is run. */
export async function buildProject(dir: string, options: BuildOptions): Promise<Outcome<BuildResult>> {
  const { sources, result, candidate } = await review(projectFolder(dir, options.cwd), options);
  if (!candidate) return { sources, result };
  const { objections } = judge(candidate, result, NO_HISTORY);
  const built = objections.every(isAccepted);
  if (built) writeBuild(candidate.root, candidate.build.outputs);
  return { sources, result: { ...result, built, objections } };
}

function certificateBody(
  { subject, checked, assumptions, oncePer, manifest }: Build,
  { verdict }: CheckResult,
  { baselines, serial }: History,
  acceptances: readonly Acceptance[],
): CertificateBody {
  const rules = [...oncePer, ...baselines.flatMap(({ body }) => body.oncePer)].filter(
    ({ kind }, at, all) => all.findIndex((rule) => rule.kind === kind) === at,
  );
  const vouched = baselines.flatMap(({ signer, body }) => (signer ? [body] : []));
  const wasAccepted = (kind: string): boolean =>
    acceptances.some(({ id }) => id === oncePerId(kind)) || vouched.some((body) => body.oncePerAccepted.includes(kind));
  const gate = gateRecord(manifest);
  return {
    subject,
    poly: thisPoly(),
    serial: serial + 1,
    verdict: verdict === 'CLEAN' ? 'CLEAN' : 'FINDINGS',
    checked,
    assumptions,
    oncePer: rules,
    oncePerAccepted: rules.map(({ kind }) => kind).filter(wasAccepted),
    acceptances: acceptances.map(({ envelope }) => envelope),
    ...(gate && { gate }),
  };
}

/** `dev` trusts what any editor of the project can sign, so a person's signature is never given on those terms. */
function refuseKeyUnderDev({ dev, key = DEV_NAME }: AdmitOptions): void {
  if (dev && key !== DEV_NAME)
    throw new UsageError('`--dev` signs with the development key. Leave out `--dev` or `--key`.');
}

const RESTART_NOTE =
  'What is running keeps the old policies, limits and callers until you restart it. Open instances keep their code until `poly upgrade`.';

export async function admitProject(dir: string, options: AdmitOptions): Promise<Outcome<AdmitResult>> {
  const { dev = false } = options;
  refuseKeyUnderDev(options);
  const { sources, result: reviewed, candidate } = await review(projectFolder(dir, options.cwd), options);
  const refused = { ...reviewed, admitted: false, signedBy: null };
  if (!candidate) return { sources, result: refused };
  const { root, build, trusted } = candidate;
  const history = readHistory(root, trusted(), dev);
  const { objections, acceptances } = judge(candidate, reviewed, history);
  if (!objections.every(isAccepted)) return { sources, result: { ...refused, objections, notes: history.notes } };

  refuseAgent(findKey(root, options), 'certificate');
  const signer = await loadSigner(root, options);
  const { project } = trusted();
  const { current } = history;
  const body = certificateBody(build, reviewed, history, acceptances);
  // To admit what is admitted already leaves nothing new to commit, and `dev` leaves a person's signature on it.
  const isSame =
    history.baselines.length === 1 &&
    current?.signer &&
    (dev || current.signer.id === signer.id) &&
    digestOf({ ...current.body, serial: body.serial }) === digestOf(body);
  const text = isSame ? current.text : signCertificate(signer, project, body);
  const { signer: entry } = verifyCertificate(text, trusted());
  writeBuild(root, build.outputs);
  if (!dev) keepCertificate(project, text);
  replaceFile(join(root, CERTIFICATE_PATH), text);

  const replaced = entry.dev && current?.signer?.dev === false ? [current.signer.name] : [];
  const isChanged = current && digestOf(current.body.subject) !== digestOf(body.subject);
  const notes = [
    ...history.notes,
    ...replaced.map((name) => `This replaced the poly.cert that ${name} signed. Do not commit it in that one's place.`),
    ...(isChanged ? [RESTART_NOTE] : []),
  ];
  return { sources, result: { ...reviewed, built: true, objections, notes, admitted: true, signedBy: entry.name } };
}

function chosen(objections: readonly Objection[], ids: readonly string[]): Objection[] {
  const known = objections.map(({ id }) => id);
  return [...new Set(ids)].map((id) => {
    const found = objections.find((objection) => objection.id === id);
    if (found) return found;
    const otherwise = known.length > 0 ? `use one of: ${known.join(', ')}.` : 'this build has nothing to accept.';
    throw new UsageError(`There is no objection \`${id}\`; ${didYouMean(id, known) ?? otherwise}`);
  });
}

/** With no `ids`, it only lists the objections. */
export async function acceptObjections(dir: string, options: AcceptOptions): Promise<Outcome<BuildResult>> {
  const { ids, reason, dev = false } = options;
  refuseKeyUnderDev(options);
  if (!Array.isArray(ids)) throw new UsageError('`ids` must be a list of the objections to accept.');
  if (ids.length > 0 && (typeof reason !== 'string' || reason.trim() === ''))
    throw new UsageError('An acceptance needs a reason, which goes in the certificate. Give one with `--reason`.');
  const { sources, result, candidate } = await review(projectFolder(dir, options.cwd), options);
  if (!candidate) return { sources, result };
  const { root, build, trusted } = candidate;
  const history = readHistory(root, trusted(), dev);
  const wanted = chosen(judge(candidate, result, history).objections, ids);
  if (wanted.length > 0) {
    refuseAgent(findKey(root, options), 'acceptance');
    const signer = await loadSigner(root, options);
    const signed = wanted.map((each) => signAcceptance(signer, trusted().project, build.digest, each, reason));
    for (const envelope of signed) verifyRecord(envelope, { type: 'acceptance', ...trusted() });
    // Those of other builds can never count again.
    const others = readAcceptances(root).filter((envelope) => {
      const record = orFailure(() => readUnverified(envelope, 'acceptance'));
      if (record instanceof Failure || record.body.build !== build.digest) return false;
      return record.signedBy !== signer.name || !ids.includes(record.body.id);
    });
    writeAcceptances(root, [...others, ...signed]);
  }
  return { sources, result: { ...result, objections: judge(candidate, result, history).objections } };
}
