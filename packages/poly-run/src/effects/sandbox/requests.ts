// From what a handler asks for to a request that may leave. Nothing about it is taken on trust, its types included.
import { didYouMean } from '@poly-lang/core';
import { isWrite, type Outlet, REQUEST_BYTES_MAX, type Request } from '../exchange.ts';
import { HEAD_LENGTH_MAX, isPlainHeader, isReservedHeader } from '../headers.ts';
import type { Credential } from '../secrets.ts';
import { isTarget } from '../targets.ts';

/** A call that the capability does not grant. It ends the attempt, and its message follows "its handler". */
export class Breach extends Error {}

const OPTIONS = ['method', 'query', 'headers', 'json', 'form', 'body', 'credential', 'step'];
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];

export function objectOf(what: string, given: unknown = {}): Readonly<Record<string, unknown>> {
  if (typeof given === 'object' && given !== null && !Array.isArray(given)) return given as Record<string, unknown>;
  throw new Breach(`gave \`${what}\` that is not an object`);
}

function fieldsOf(what: string, given: unknown): [name: string, value: string][] {
  return Object.entries(objectOf(what, given)).map(([name, value]) => {
    if (typeof value !== 'object') return [name, String(value)];
    throw new Breach(`gave \`${what}\` whose ${JSON.stringify(name)} is not a string, a number or a boolean`);
  });
}

function urlOf({ attempt, routes }: Outlet, given: unknown, query: unknown): URL {
  if (!attempt.plan.labels.some((label) => label.startsWith('egress:')))
    throw new Breach('made a request, but the effect has no `egress:` label');
  if (typeof given !== 'string' || !URL.canParse(given)) throw new Breach('made a request without a whole URL');
  const url = new URL(given);
  url.hash = '';
  for (const [name, value] of fieldsOf('query', query)) url.searchParams.append(name, value);
  if (url.href.length > HEAD_LENGTH_MAX) throw new Breach('asked for a URL of over 8 KiB');
  if (isTarget(routes, url)) return url;
  throw new Breach(`asked for a URL outside the effect's targets: ${url.protocol}//${url.host}${url.pathname}`);
}

function headersOf({ attempt: { build, effect } }: Outlet, given: unknown): Record<string, string> {
  const fields = fieldsOf('headers', given);
  if (fields.flat().join('').length > HEAD_LENGTH_MAX) throw new Breach('set over 8 KiB of headers');
  for (const [name, value] of fields) {
    if (isReservedHeader(name, effect.idempotence, build.manifest.credentials))
      throw new Breach(`set the header ${JSON.stringify(name)}, which is not a handler's to set`);
    if (!isPlainHeader(name, value))
      throw new Breach(`set the header ${JSON.stringify(name)}, whose name or value is not one line of ASCII`);
  }
  return Object.fromEntries(fields.map(([name, value]) => [name.toLowerCase(), value]));
}

function bodyOf(json: unknown, form: unknown, raw: unknown): { type: string; bytes: Uint8Array } | undefined {
  if ([json, form, raw].filter((given) => given !== undefined).length > 1)
    throw new Breach('gave a request more than one of `json`, `form` and `body`');
  if (json !== undefined) return { type: 'application/json', bytes: Buffer.from(JSON.stringify(json)) };
  if (form !== undefined) {
    const text = String(new URLSearchParams(fieldsOf('form', form)));
    return { type: 'application/x-www-form-urlencoded', bytes: Buffer.from(text) };
  }
  if (typeof raw === 'string') return { type: 'text/plain; charset=utf-8', bytes: Buffer.from(raw) };
  if (raw instanceof Uint8Array) return { type: 'application/octet-stream', bytes: raw };
  if (raw !== undefined) throw new Breach('gave a `body` that is not a string or a Uint8Array; use `json` for JSON');
  return undefined;
}

function credentialOf({ credentials }: Outlet, given: unknown): Credential | undefined {
  if (given === null) return undefined;
  if (given === undefined && credentials.length <= 1) return credentials[0];
  const named = credentials.find(({ name }) => name === given);
  if (named) return named;
  const choices = [...credentials.map(({ name }) => JSON.stringify(name)), 'null'].join(' or ');
  throw new Breach(`must give a request a \`credential\` that poly.json lists for it: ${choices}`);
}

/** A name that was worked out could differ between attempts, and the target would then act twice. */
function keyOf({ attempt }: Outlet, code: string, step: unknown): string {
  if (step === undefined) return attempt.key;
  const isName = typeof step === 'string' && /^[a-z][a-z\d-]{0,23}$/.test(step);
  if (isName && ["'", '"', '`'].some((quote) => code.includes(quote + step + quote))) return `${attempt.key}-${step}`;
  throw new Breach(
    "gave a `step` that is not a literal such as 'notify', of up to 24 small letters, digits and dashes",
  );
}

/** `code` is the handler's. Throws `Breach`. */
export function readRequest(outlet: Outlet, code: string, url: unknown, given: unknown, raw: unknown): Request {
  const options = objectOf('options', given);
  const stray = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (stray !== undefined)
    throw new Breach(
      `gave a request the option \`${stray}\`; ${didYouMean(stray, OPTIONS) ?? `use ${OPTIONS.join(', ')}`}`,
    );
  const body = bodyOf(options.json, options.form, raw);
  const { method: asked = body ? 'POST' : 'GET' } = options;
  const method = typeof asked === 'string' ? asked.toUpperCase() : '';
  if (!METHODS.includes(method)) throw new Breach(`used a method other than ${METHODS.join(', ')}`);
  if (body && !isWrite(method)) throw new Breach(`gave a ${method} request a body`);
  if (body && body.bytes.length > REQUEST_BYTES_MAX) throw new Breach('gave a request a body of over 16 MiB');
  return {
    url: urlOf(outlet, url, options.query),
    method,
    headers: { ...(body && { 'content-type': body.type }), ...headersOf(outlet, options.headers) },
    body: body?.bytes,
    credential: credentialOf(outlet, options.credential),
    key: keyOf(outlet, code, options.step),
  };
}
