// `poly.cert`. People keep it for years, so keys may be added to it and none may change its meaning.
import {
  type BudgetPlan,
  byText,
  type EffectLimits,
  Failure,
  isObject,
  type JsonObject,
  MANIFEST_FORMAT,
  type Manifest,
  type PropertyStatus,
  type SourcePlan,
} from '@poly-lang/core';
import type { Certified } from './certified.ts';
import { digestOf, sha256 } from './digest.ts';
import { type Envelope, objectIn } from './envelope.ts';
import { DEV_NAME, type KeyEntry, type Keyrings, type Signer } from './keys.ts';
import { orFailure } from './or-failure.ts';
import { readUnverified, signRecord, verifyRecord } from './records.ts';

export const MANIFEST_PATH = 'build/manifest.json';

export interface BoundFile {
  /** From the project's root, with `/`. */
  readonly name: string;
  readonly digest: { readonly sha256: string };
}

export interface CheckRecord {
  readonly name: string;
  readonly kind: 'machine' | 'configuration' | 'policy';
  /** A service is not checked for deadlock. */
  readonly service: boolean;
  readonly states: number;
  readonly transitions: number;
  readonly validated: number;
  /** By `field` and `Action.parameter`, as a program writes them. */
  readonly domains: readonly { readonly name: string; readonly domain: string }[];
  /** `digest` is of what the property says, with the constants and functions that it uses. */
  readonly properties: readonly { readonly name: string; readonly status: PropertyStatus; readonly digest: string }[];
}

export interface Premise {
  /** `K17`, `K18`, `host`, `clock`, `status`, `wiring`, or a kind of `Reliance`. */
  readonly kind: string;
  readonly machine: string;
  readonly subject: string;
  readonly message: string;
}

export interface OncePerRule {
  readonly kind: string;
  /** Sorted. */
  readonly params: readonly string[];
}

export const showOncePer = (params: readonly string[]): string =>
  params.length > 0 ? `\`once per ${params.toSorted().join(', ')}\`` : 'no `once per`';

/** What a build asks of the gate, for the next admission to be compared with. */
export interface GateRecord {
  /** `name` is `module.Machine.effect`. */
  readonly effects: readonly { readonly name: string; readonly kind: string; readonly limits: EffectLimits }[];
  readonly budgets: readonly BudgetPlan[];
  readonly trusted: readonly Pick<SourcePlan, 'name' | 'keys'>[];
}

export interface CertificateBody {
  readonly subject: readonly BoundFile[];
  readonly poly: { readonly version: string; readonly engines: readonly JsonObject[] };
  /** One more than the certificate that this replaced. */
  readonly serial: number;
  readonly verdict: 'CLEAN' | 'FINDINGS';
  readonly checked: readonly CheckRecord[];
  readonly assumptions: readonly Premise[];
  /** Of this build's kinds, and of those that earlier builds had: a store remembers them. */
  readonly oncePer: readonly OncePerRule[];
  readonly oncePerAccepted: readonly string[];
  readonly acceptances: readonly Envelope[];
  /** Left out where no effect has a clause of the gate. */
  readonly gate?: GateRecord;
}

export interface Trusted {
  readonly project: string;
  readonly keyrings: Keyrings;
}

export interface Mismatch {
  readonly path: string;
  readonly message: string;
}

const MISMATCHES_SHOWN_MAX = 10;

export function bindFiles(files: ReadonlyMap<string, Uint8Array>): BoundFile[] {
  return [...files]
    .sort(([a], [b]) => byText(a, b))
    .map(([name, bytes]) => ({ name, digest: { sha256: sha256(bytes) } }));
}

export const buildDigest = (subject: readonly BoundFile[]): string =>
  digestOf(subject.map(({ name, digest }) => [name, digest.sha256]));

export function signCertificate(signer: Signer, project: string, body: CertificateBody): string {
  return `${JSON.stringify(signRecord(signer, 'certificate', project, body), null, 2)}\n`;
}

const isText = (json: unknown): boolean => typeof json === 'string';
const isListOf = (json: unknown, fits: (item: JsonObject) => boolean): boolean =>
  Array.isArray(json) && json.every((item) => isObject(item) && fits(item));
const areTexts = (json: unknown): boolean => Array.isArray(json) && json.every(isText);

const isAmount = (json: unknown): boolean => typeof json === 'string' && /^-?\d+(\.\d+)?$/.test(json);

const areLimits = (json: unknown): boolean =>
  isObject(json) &&
  areTexts(json.envelopes) &&
  (json.audience === null || (isObject(json.audience) && areTexts(json.audience.classes))) &&
  (json.freshnessMs === null || Number.isSafeInteger(json.freshnessMs)) &&
  isListOf(json.costs, ({ param, amount }) => isText(param) || isAmount(amount)) &&
  isListOf(json.uses, ({ scopes }) => areTexts(scopes));

const isGateRecord = (json: unknown): boolean =>
  isObject(json) &&
  isListOf(json.effects, ({ name, limits }) => isText(name) && areLimits(limits)) &&
  isListOf(json.budgets, ({ name, caps }) => isText(name) && isListOf(caps, ({ amount }) => isAmount(amount))) &&
  isListOf(json.trusted, ({ keys }) => areTexts(keys));

function bodyIn(body: JsonObject): CertificateBody {
  const fits =
    isListOf(body.subject, ({ name, digest }) => isText(name) && isObject(digest) && isText(digest.sha256)) &&
    isListOf(
      body.checked,
      ({ name, properties }) =>
        isText(name) && isListOf(properties, (each) => isText(each.name) && isText(each.digest)),
    ) &&
    isListOf(body.oncePer, ({ kind, params }) => isText(kind) && areTexts(params)) &&
    [body.assumptions, body.acceptances].every((list) => isListOf(list, () => true)) &&
    areTexts(body.oncePerAccepted) &&
    (body.gate === undefined || isGateRecord(body.gate)) &&
    isObject(body.poly) &&
    Number.isSafeInteger(body.serial);
  if (!fits) throw new Failure('The certificate is damaged: a part of it is missing. Admit the program again.');
  return body as unknown as CertificateBody;
}

/** Nothing in the result is vouched for. Throws `Failure`. */
export function readCertificate(text: string): { readonly project: string; readonly body: CertificateBody } {
  const { project, body } = readUnverified(objectIn(text), 'certificate');
  return { project, body: bodyIn(body) };
}

/** By its own word. One that is damaged is not. */
export function isByDevKey(certificate: string): boolean {
  const claimed = orFailure(() => readUnverified(objectIn(certificate), 'certificate'));
  return !(claimed instanceof Failure) && claimed.signedBy === DEV_NAME;
}

/** Judges its signature and those of its acceptances, and looks at no file. Throws `Failure`. */
export function verifyCertificate(
  text: string,
  trusted: Trusted,
): { readonly signer: KeyEntry; readonly body: CertificateBody } {
  const record = verifyRecord(objectIn(text), { type: 'certificate', ...trusted });
  const body = bodyIn(record.body);
  for (const acceptance of body.acceptances) verifyRecord(acceptance, { type: 'acceptance', ...trusted });
  return { signer: record.signer, body };
}

function whyDifferent(bytes: Uint8Array, digest: string): string {
  const lf = Buffer.from(bytes).toString('latin1').replaceAll('\r\n', '\n');
  const [was] = [lf, lf.replaceAll('\n', '\r\n')].filter((text) => sha256(Buffer.from(text, 'latin1')) === digest);
  if (was === undefined) return 'is not the file that was admitted';
  return `had its line ends changed to ${was === lf ? 'CRLF' : 'LF'}, as git's core.autocrlf does; mark it \`-text\` in .gitattributes, and check it out again`;
}

/** Reads each file once. `files` has those that are as they were bound. */
export function readBound(
  subject: readonly BoundFile[],
  read: (path: string) => Uint8Array | undefined,
): { readonly files: Map<string, Uint8Array>; readonly mismatches: Mismatch[] } {
  const files = new Map<string, Uint8Array>();
  const mismatches: Mismatch[] = [];
  for (const { name: path, digest } of subject) {
    const bytes = read(path);
    if (bytes && sha256(bytes) === digest.sha256) files.set(path, bytes);
    else mismatches.push({ path, message: `${path} ${bytes ? whyDifferent(bytes, digest.sha256) : 'is missing'}.` });
  }
  return { files, mismatches };
}

function manifestIn(files: ReadonlyMap<string, Uint8Array>): Manifest {
  const manifest = objectIn(Buffer.from(files.get(MANIFEST_PATH) ?? []).toString());
  if (manifest?.format === 1 || manifest?.format === MANIFEST_FORMAT) return manifest as unknown as Manifest;
  throw new Failure(`This Poly cannot read the ${MANIFEST_PATH} that was admitted. Use a newer Poly.`);
}

/** Throws `Failure`. */
export function openCertified(
  certificate: string,
  read: (path: string) => Uint8Array | undefined,
  trusted: Trusted,
): Certified {
  const { subject, serial, oncePerAccepted } = verifyCertificate(certificate, trusted).body;
  const { files, mismatches } = readBound(subject, read);
  if (mismatches.length > 0) {
    const more = mismatches.length - MISMATCHES_SHOWN_MAX;
    const shown = mismatches.slice(0, MISMATCHES_SHOWN_MAX).map(({ message }) => message);
    throw new Failure(
      `The files do not match the certificate: ${shown.join(' ')}${more > 0 ? ` And ${more} more.` : ''} ` +
        'Put back what was admitted, or admit the program again with `poly admit`.',
    );
  }
  return { digest: buildDigest(subject), certificate, serial, files, manifest: manifestIn(files), oncePerAccepted };
}
