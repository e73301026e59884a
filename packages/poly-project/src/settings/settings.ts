// `poly.json`, as far as it can be judged without the program. It is a released format: add keys, and change none.
import {
  type CallerKind,
  type CredentialPlan,
  DURATION_UNITS_MS,
  type EnvironmentPlan,
  type IssuerPlan,
  type JsonObject,
  type SourcePlan,
  type WebhookPlan,
} from '@poly-lang/core';
import { escapeIn, type Fields, isFields } from '@poly-lang/pins/files';
import { parseJsonText } from './json-text.ts';
import { REQUEST_KEYS, type RequestSetting, requestAt } from './request.ts';
import {
  at,
  choiceIn,
  Fault,
  inSettings,
  listAt,
  mustBe,
  objectAt,
  oneOf,
  optional,
  type Reader,
  tableAt,
  textAt,
  urlAt,
} from './shapes.ts';

export type PerformerSetting =
  | {
      readonly kind: 'http';
      readonly url: string | null;
      readonly credential: string | null;
      readonly request?: RequestSetting;
    }
  | { readonly kind: 'handler'; readonly source: string; readonly credentials: readonly string[] }
  | { readonly kind: 'host' };

export interface Settings {
  readonly project: string;
  readonly effects: ReadonlyMap<string, PerformerSetting>;
  readonly providers: ReadonlyMap<string, PerformerSetting>;
  readonly credentials: readonly CredentialPlan[];
  readonly environments: readonly EnvironmentPlan[];
  /** Each is `module.Machine.Action`, `module.Machine.*` or `*`. */
  readonly callers: Readonly<Record<CallerKind, readonly string[]>>;
  readonly sources: readonly SourcePlan[];
  readonly issuers: readonly IssuerPlan[];
  readonly escalationMs: number;
  readonly webhook: WebhookPlan | null;
}

const KEYS = [
  ...['format', 'project', 'effects', 'providers', 'credentials'],
  ...['environments', 'callers', 'sources', 'issuers', 'escalation'],
];
const ESCALATION_MS = 86_400_000;
const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const PRIVATE_JWK_KEYS = ['d', 'k', 'p', 'q', 'dp', 'dq', 'qi', 'priv'];

function named<Value>(json: unknown, where: string, read: Reader<Value>): (Value & { name: string })[] {
  return [...tableAt(json, where, read)].map(([name, value]) => ({ name, ...value }));
}

function credentialAt(json: unknown, where: string): Omit<CredentialPlan, 'name'> {
  const fields = objectAt(json, where, ['env', 'file', 'header', 'scheme']);
  const variable = 'the name of a variable, such as PAYMENTS_KEY, and never the secret itself';
  const from =
    choiceIn(fields, where, ['env', 'file']) === 'env'
      ? { env: textAt(fields.env, at(where, 'env'), /^[A-Za-z_]\w*$/, variable) }
      : { file: textAt(fields.file, at(where, 'file')) };
  const { header: givenHeader = 'Authorization' } = fields;
  const header = textAt(givenHeader, at(where, 'header'), HTTP_TOKEN, 'the name of an HTTP header');
  const { scheme = header.toLowerCase() === 'authorization' ? 'Bearer' : null } = fields;
  const form = 'one word, such as "Bearer", or null';
  return { from, header, scheme: scheme === null ? null : textAt(scheme, at(where, 'scheme'), HTTP_TOKEN, form) };
}

function handlerPathAt(json: unknown, where: string): string {
  const form = 'the path of a .ts or .js file in the project and outside build/, with / between folders';
  const path = textAt(json, where, /^[^\\\p{Cc}]+\.m?[jt]s$/u, form).replace(/^\.\//, '');
  const isPlain = !escapeIn(path) && path.split('/').every((name) => name !== '' && name !== '.');
  if (!isPlain || /^(build|\.poly)\//i.test(path)) throw mustBe(json, where, form);
  return path;
}

function credentialReader(credentials: readonly CredentialPlan[]): Reader<string> {
  const names = credentials.map(({ name }) => name);
  return (json, where) => {
    const name = textAt(json, where);
    if (names.includes(name)) return name;
    throw new Fault(`${where} is not among \`credentials\`; ${oneOf(name, names, 'declare it there.')}`);
  };
}

function performerReader(credentials: readonly CredentialPlan[]): Reader<PerformerSetting> {
  const credentialName = credentialReader(credentials);
  return (json, where) => {
    const fields = objectAt(json, where, ['http', 'handler', 'credentials', 'host']);
    const kind = choiceIn(fields, where, ['http', 'handler', 'host']);
    const inner = at(where, kind);
    if (kind === 'handler') {
      const granted = listAt(fields.credentials, at(where, 'credentials'), credentialName);
      return { kind, source: handlerPathAt(fields.handler, inner), credentials: granted };
    }
    if (fields.credentials !== undefined)
      throw new Fault(
        `${at(where, 'credentials')} is for a handler. For a request, write "http": { "credential": NAME }`,
      );
    if (kind === 'host') {
      if (fields.host !== true) throw mustBe(fields.host, inner, 'true');
      return { kind };
    }
    const http = objectAt(fields.http, inner, ['url', 'credential', ...REQUEST_KEYS]);
    return {
      kind,
      url: optional(http.url, at(inner, 'url'), urlAt),
      credential: optional(http.credential, at(inner, 'credential'), credentialName),
      request: requestAt(http, inner),
    };
  };
}

function baseAt(json: unknown, where: string): string {
  const url = urlAt(json, where);
  if (url.includes('?')) throw mustBe(json, where, 'a URL with no ?query');
  return url;
}

function environmentAt(json: unknown, where: string): Omit<EnvironmentPlan, 'name'> {
  const bases = [...tableAt(json, where, baseAt)];
  return { targets: bases.map(([target, base]) => ({ target: baseAt(target, `each name in ${where}`), base })) };
}

function callersAt(json: unknown = {}): Settings['callers'] {
  const { person = ['*'], agent = [], host = ['*'] } = objectAt(json, 'callers', ['person', 'agent', 'host']);
  const actions = (list: unknown, kind: CallerKind): string[] =>
    listAt(list, at('callers', kind), (item, where) => textAt(item, where).normalize());
  return { person: actions(person, 'person'), agent: actions(agent, 'agent'), host: actions(host, 'host') };
}

function sourceAt(json: unknown, where: string): Omit<SourcePlan, 'name'> {
  const { trusted = false, keys } = objectAt(json, where, ['trusted', 'keys']);
  if (typeof trusted !== 'boolean') throw mustBe(trusted, at(where, 'trusted'), 'true or false');
  return { trusted, keys: listAt(keys, at(where, 'keys'), textAt) };
}

/** The runtime gives these names itself, whoever is listed, so to trust one would be to trust every caller or target. */
function sourcesAt(json: unknown): SourcePlan[] {
  const sources = named(json, 'sources', sourceAt);
  const taken = sources.find(({ name }) => name === 'caller' || name.startsWith('effect:'));
  if (!taken) return sources;
  const what = taken.name === 'caller' ? 'any body that names no source' : 'what a handler stores';
  throw new Fault(`${at('sources', taken.name)} is the runtime's own name for ${what}. Choose another`);
}

function publicJwkAt(json: unknown, where: string): JsonObject {
  const isFlat = (value: unknown): boolean =>
    [value].flat().every((part) => ['string', 'boolean'].includes(typeof part));
  if (!isFields(json) || typeof json.kty !== 'string' || !Object.values(json).every(isFlat))
    throw mustBe(json, where, 'a JSON Web Key');
  if (PRIVATE_JWK_KEYS.some((key) => key in json))
    throw new Fault(`${where} holds a secret, and poly.json is committed. Give the issuer's public key`);
  return json as JsonObject;
}

function issuerAt(json: unknown, where: string): Omit<IssuerPlan, 'issuer'> {
  const fields = objectAt(json, where, ['audience', 'caller', 'keys']);
  const audience = textAt(fields.audience, at(where, 'audience'));
  const caller = textAt(fields.caller, at(where, 'caller'), /^(person|agent)$/, '"person" or "agent"');
  const keys = listAt(fields.keys, at(where, 'keys'), publicJwkAt);
  if (keys.length === 0) throw mustBe(fields.keys, at(where, 'keys'), 'a list of at least one public JSON Web Key');
  return { audience, caller: caller as IssuerPlan['caller'], keys };
}

function webhookReader(credentials: readonly CredentialPlan[]): Reader<WebhookPlan> {
  return (json, where) => {
    if (typeof json === 'string') return { url: urlAt(json, where), credential: null };
    const { url, credential } = objectAt(json, where, ['url', 'credential']);
    return {
      url: urlAt(url, at(where, 'url')),
      credential: optional(credential, at(where, 'credential'), credentialReader(credentials)),
    };
  };
}

function escalationMsAt(timeout: unknown): number {
  if (timeout === undefined) return ESCALATION_MS;
  const text = textAt(
    timeout,
    'escalation.timeout',
    /^[1-9]\d{0,6}(ms|[smhd])$/,
    'a time such as "30m", "24h" or "7d"',
  );
  return Number.parseInt(text, 10) * (DURATION_UNITS_MS.get(text.replace(/\d+/, '')) as number);
}

/** The format comes first, since a newer file may have keys that this Poly has never heard of. */
function topLevelOf(bytes: Uint8Array): Fields {
  const json = parseJsonText(bytes);
  if (isFields(json) && typeof json.format === 'number' && json.format > 1)
    throw new Fault(`it has format ${json.format}, which needs a newer Poly`);
  const fields = objectAt(json, '', KEYS);
  if (fields.format !== 1) throw mustBe(fields.format, 'format', 'the number 1');
  return fields;
}

function projectIn({ project }: Fields): string {
  const form = 'a name of up to 100 lower-case letters, digits and . _ -, such as "refunds-3f9a1c2e"';
  return textAt(project, 'project', /^[a-z\d][a-z\d._-]{0,99}$/, form);
}

/** Throws `Failure`. */
export const parseProjectName = (bytes: Uint8Array): string => inSettings(() => projectIn(topLevelOf(bytes)));

/** Throws `Failure`. */
export function parseSettings(bytes: Uint8Array): Settings {
  return inSettings(() => {
    const fields = topLevelOf(bytes);
    const credentials = named(fields.credentials, 'credentials', credentialAt);
    const performerAt = performerReader(credentials);
    const { escalation = {} } = fields;
    const { timeout, webhook } = objectAt(escalation, 'escalation', ['timeout', 'webhook']);
    return {
      project: projectIn(fields),
      effects: tableAt(fields.effects, 'effects', performerAt),
      providers: tableAt(fields.providers, 'providers', performerAt),
      credentials,
      environments: named(fields.environments, 'environments', environmentAt),
      callers: callersAt(fields.callers),
      sources: sourcesAt(fields.sources),
      issuers: [...tableAt(fields.issuers, 'issuers', issuerAt)].map(([issuer, rest]) => ({ issuer, ...rest })),
      escalationMs: escalationMsAt(timeout),
      webhook: optional(webhook, 'escalation.webhook', webhookReader(credentials)),
    };
  });
}
