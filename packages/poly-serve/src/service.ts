// From a request to its reply: find the route, authenticate, answer, and count and log it.
import { type HttpReply, type HttpRequest, jsonReply, messageOf, refusalReply } from '@poly-lang/core';
import type { Kernel } from '@poly-lang/run';
import { IDLE_DEFAULT_MS, readIdle } from '@poly-lang/run/operate';
import type { Authenticated } from './access.ts';
import { healthReply, watchStatus } from './health.ts';
import type { Log } from './log.ts';
import { matchPath } from './match.ts';
import type { Metrics } from './metrics.ts';
import { describeApi } from './openapi/document.ts';
import { Refused, refusalOf } from './refused.ts';
import { headerOf, parseQuery } from './request.ts';
import { CALLER_ROUTES, type Route } from './routes.ts';

export interface ServiceParts {
  readonly kernel: Kernel;
  /** Gives the caller, or why the token is refused, in words that do not hold it. */
  readonly authenticate: (token: string) => Promise<Authenticated | { readonly refused: string }>;
  readonly metrics: Metrics;
  readonly log: Log;
  /** After how long an instance counts as idle. */
  readonly idleMs?: number;
}

/** What is known of a request so far. None of it is the client's own text, but for a caller's verified name. */
interface Trace {
  method: string;
  route: string;
  caller?: string;
  instance?: string;
}

type Answer = (request: HttpRequest, params: Record<string, string>, query: string, trace: Trace) => Promise<HttpReply>;

/** Counting reads every unfinished instance, so it is given at most a hundredth of the time. */
const IDLE_REST_FACTOR = 100;

/** These tell nothing of any instance or caller. */
function openRoutes({ kernel, metrics, idleMs = IDLE_DEFAULT_MS }: ServiceParts): Route<Answer>[] {
  const { context } = kernel;
  const { program } = context;
  const status = watchStatus(kernel.status);
  const idle = watchStatus(
    () => context.look(async (work) => (await readIdle(context, work, idleMs)).length),
    IDLE_REST_FACTOR,
  );
  const description = jsonReply(200, describeApi(program));
  const scrape = async (): Promise<HttpReply> => ({
    status: 200,
    headers: { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' },
    body: metrics.render(program.build.digest, ...(await Promise.all([status(), idle()]))),
  });
  return [
    { method: 'GET', path: '/health', answer: async () => healthReply(await status(), program.build.digest) },
    { method: 'GET', path: '/metrics', answer: scrape },
    { method: 'GET', path: '/openapi.json', answer: async () => description },
  ];
}

async function callerOf({ authenticate }: ServiceParts, request: HttpRequest): Promise<Authenticated> {
  const token = /^Bearer +(\S+)$/i.exec(headerOf(request, 'Authorization') ?? '')?.[1];
  if (!token)
    throw new Refused('unauthenticated', 'Send the header `Authorization: Bearer TOKEN`. `poly token` makes one.');
  const caller = await authenticate(token);
  if ('refused' in caller) throw new Refused('unauthenticated', caller.refused);
  return caller;
}

const callerRoutes = (parts: ServiceParts): Route<Answer>[] =>
  CALLER_ROUTES.map((route) => ({
    ...route,
    async answer(request, params, queryText, trace) {
      const caller = await callerOf(parts, request);
      trace.caller = caller.name;
      const query = parseQuery(queryText, route.query ?? []);
      const reply = await route.answer({ kernel: parts.kernel, caller, request, params, query });
      // Only now is it known to be an id.
      trace.instance = params.id;
      return reply;
    },
  }));

/** The function that it gives never rejects. */
export function createService(parts: ServiceParts): (request: HttpRequest) => Promise<HttpReply> {
  const routes = [...callerRoutes(parts), ...openRoutes(parts)];

  async function route(request: HttpRequest, trace: Trace): Promise<HttpReply> {
    const [, path, query = ''] = /^([^?]*)(?:\?(.*))?$/s.exec(request.target) ?? [];
    const method = request.method === 'HEAD' ? 'GET' : request.method;
    const allowed: string[] = [];
    for (const each of routes) {
      const params = matchPath(each.path, path);
      if (!params) continue;
      trace.route = each.path;
      allowed.push(each.method);
      if (each.method !== method) continue;
      trace.method = method;
      return each.answer(request, params, query, trace);
    }
    if (allowed.length === 0) throw new Refused('not-found', 'There is no such route. /openapi.json lists them.');
    const message = `${trace.route} takes ${allowed.join(' or ')}.`;
    return refusalReply({ code: 'method-not-allowed', message }, { allow: allowed.join(', ') });
  }

  return async (request) => {
    const startedAt = performance.now();
    const trace: Trace = { method: 'other', route: 'other' };
    let fault: { readonly code: string; readonly message?: string } | undefined;
    const reply = await route(request, trace).catch((error: unknown) => {
      const refusal = refusalOf(error);
      const isOurs = refusal.code === 'internal' || refusal.code === 'unavailable';
      fault = { code: refusal.code, ...(isOurs && { message: messageOf(error) }) };
      return refusalReply(refusal);
    });
    const { status } = reply;
    const durationMs = performance.now() - startedAt;
    parts.metrics.countRequest(trace.method, trace.route, status, durationMs);
    // Probes and scrapes that went well would be most of the log.
    if (status !== 200 || trace.caller !== undefined) {
      const level = status >= 500 ? 'error' : 'info';
      parts.log({ level, event: 'request', ...trace, status, durationMs: Number(durationMs.toFixed(1)), ...fault });
    }
    return reply;
  };
}
