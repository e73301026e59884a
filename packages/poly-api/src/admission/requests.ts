// Joins the request that `poly.json` describes to its effect. It is refused wherever it would undo what the check proved.
import type {
  CredentialPlan,
  EffectDescription,
  EffectPlan,
  HttpMethod,
  JsonObject,
  RequestPlan,
} from '@poly-lang/core';
import { isFields } from '@poly-lang/pins/files';
import { at, Fault, oneOf, type RequestSetting } from '@poly-lang/project/settings';
import {
  isPlainHeader,
  isReservedHeader,
  isTarget,
  isWrite,
  partsOf,
  Unsendable,
  urlFor,
} from '@poly-lang/run/requests';
import { namesInJson, namesInText } from './templates.ts';

export interface RequestSubject {
  readonly effect: EffectDescription;
  /** All the effects that the entry serves, this one included. */
  readonly served: readonly EffectDescription[];
  readonly url: string;
  readonly targets: EffectPlan['targets'];
  readonly credentials: readonly CredentialPlan[];
  /** The entry's place in `poly.json`. */
  readonly where: string;
}

export function naturalMethodOf({ idempotence }: EffectDescription): HttpMethod | undefined {
  const named = idempotence?.kind === 'nature' && /^http\.(get|head|post|put|patch|delete)$/.exec(idempotence.nature);
  return named ? (named[1].toUpperCase() as HttpMethod) : undefined;
}

/** A retry is safe only by the means that the effect declares, and a read carries no key and may be repeated by anyone. */
function refuseUnsafeMethod(method: string, { effect, where }: RequestSubject): void {
  const { name } = effect;
  const natural = naturalMethodOf(effect);
  if (natural && natural !== method) {
    throw new Fault(
      `${where} sends a ${method}, but the effect \`${name}\` is retried because it is a ${natural} by nature. Write "method": "${natural}", or change its \`idempotent\` clause`,
    );
  }
  if (natural || isWrite(method) || effect.class === 'none') return;
  throw new Fault(
    `${at(where, 'method')} is ${method}, a read, which carries no idempotency key, but the effect \`${name}\` is ${effect.class}. Use a method that writes, or give the effect \`class none\``,
  );
}

function refuseBadHeaders(headers: RequestPlan['headers'], { effect, credentials, where }: RequestSubject): void {
  const seen = new Set<string>();
  for (const [name, template] of Object.entries(headers)) {
    const place = at(at(where, 'headers'), name);
    if (isReservedHeader(name, effect.idempotence, credentials)) {
      throw new Fault(
        `${place} is the runtime's to set. A secret goes under \`credentials\`, and the key's header in the effect's \`idempotent header\` clause. Remove it`,
      );
    }
    namesInText(effect, template, place);
    const fixed = partsOf(template)?.filter((part) => typeof part === 'string') ?? [];
    if (!isPlainHeader(name, fixed.join(''))) throw new Fault(`${place} must be one line of ASCII, in name and value`);
    if (seen.has(name.toLowerCase())) throw new Fault(`${place} is given twice, in another case. Keep one`);
    seen.add(name.toLowerCase());
  }
}

function refuseUnreadResults(result: RequestPlan['result'], { served, where }: RequestSubject): void {
  const args = served.flatMap(({ completions }) => completions.flatMap((completion) => completion.args));
  const read = args.flatMap((arg) => (arg.kind === 'result' ? arg.field : []));
  const stray = Object.keys(result).find((field) => !read.includes(field));
  if (stray !== undefined)
    throw new Fault(`${at(at(where, 'result'), stray)} is a field that no \`ok(r)\` reads; ${oneOf(stray, read)}`);
}

/** Each value that is named is its own name in braces, which no target's path has. */
function samplesOf(named: readonly (readonly string[])[]): JsonObject {
  const under = (first: string) => named.flatMap(([name, ...rest]) => (name === first && rest[0] ? [rest] : []));
  return Object.fromEntries(named.map(([name]) => [name, under(name)[0] ? samplesOf(under(name)) : `{${name}}`]));
}

function refuseOutsideTargets(plan: RequestPlan, samples: JsonObject, { url, targets, where }: RequestSubject): void {
  const isAmong = (path: string | null, query: JsonObject): boolean => {
    try {
      return isTarget({ targets, moves: [] }, urlFor({ path, query }, url, samples));
    } catch (error) {
      if (error instanceof Unsendable) throw new Fault(`${where} cannot be sent: ${error.message}. Mend it`);
      throw error;
    }
  };
  if (isAmong(plan.path, plan.query)) return;
  const listed = targets.map((target) => `${target.exact ? 'exactly' : 'under'} ${target.url}`).join(' or ');
  const fault = isAmong(plan.path, {})
    ? `${at(where, 'query')} changes what the effect's target fixes`
    : `${at(where, 'path')}, which is all that follows the host, leads outside the effect's targets`;
  throw new Fault(`${fault}. Whatever its values, the URL must be ${listed}`);
}

/** Throws `Fault`. */
export function planRequest(setting: RequestSetting, subject: RequestSubject): RequestPlan {
  const { effect, where } = subject;
  const {
    method = naturalMethodOf(effect) ?? 'POST',
    path = null,
    headers = {},
    encoding = 'json',
    result = {},
  } = setting;
  refuseUnsafeMethod(method, subject);
  refuseBadHeaders(headers, subject);
  refuseUnreadResults(result, subject);
  const inPath = namesInText(effect, path ?? '', at(where, 'path'));
  const inQuery = namesInJson(effect, setting.query ?? {}, at(where, 'query'));
  namesInJson(effect, setting.body ?? null, at(where, 'body'));

  const inUrl = [...inPath, ...inQuery].map((names) => names.join('.'));
  const others = effect.params.filter(({ name }) => !inUrl.includes(name));
  const rest = Object.fromEntries(others.map(({ name }) => [name, `{${name}}`]));
  const takesBody = isWrite(method) && method !== 'DELETE';
  const { body = takesBody ? rest : null } = setting;
  const { query = takesBody || body !== null ? {} : rest } = setting;
  if (body !== null && !isWrite(method))
    throw new Fault(`${at(where, 'body')} is given for a ${method}, which has none. Put its fields under "query"`);
  if (body !== null && encoding === 'form' && !isFields(body))
    throw new Fault(`${at(where, 'body')} must be an object, since a form has named fields`);

  const { statuses = { ok: [], refused: [], inDoubt: [] } } = setting;
  const plan = { method, path, query, headers, encoding, body, result, statuses };
  refuseOutsideTargets(plan, samplesOf([...inPath, ...namesInJson(effect, query, where)]), subject);
  return plan;
}
