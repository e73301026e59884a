// The routes that need a caller. Paths and keys are a released format: within /v1 they are only added to.
import { type HttpReply, type HttpRequest, jsonReply } from '@poly-lang/core';
import { BODY_BYTES_MAX, type Kernel } from '@poly-lang/run';
import { type Authenticated, refuseUnlessPuts, refuseUnlessReads, refuseUnlessReadsAll } from './access.ts';
import { GATE_ROUTES } from './gate-routes.ts';
import { Refused } from './refused.ts';
import { bytesOf, fieldsOf, headerOf, optionalText, type Query, requiredText, wholeNumber } from './request.ts';

const EVENTS_PER_PAGE = 100;

export interface Call {
  readonly kernel: Kernel;
  readonly caller: Authenticated;
  readonly request: HttpRequest;
  /** What stood for each `{name}` of the path. */
  readonly params: Readonly<Record<string, string>>;
  readonly query: Query;
}

export interface Route<Answer> {
  readonly method: 'GET' | 'POST';
  readonly path: string;
  readonly query?: readonly string[];
  readonly answer: Answer;
}

async function create({ kernel, caller, request }: Call): Promise<HttpReply> {
  const { machine, key, state } = await fieldsOf(request, ['machine', 'key', 'state']);
  const made = await kernel.create(caller, {
    machine: requiredText('machine', machine),
    key: optionalText('key', key),
    state,
  });
  return jsonReply(made.created ? 201 : 200, made, { location: `/v1/instances/${made.id}` });
}

async function deploy({ kernel, caller, request }: Call): Promise<HttpReply> {
  const { configuration, key } = await fieldsOf(request, ['configuration', 'key']);
  const made = await kernel.deploy(caller, {
    configuration: requiredText('configuration', configuration),
    key: optionalText('key', key),
  });
  return jsonReply(made.created ? 201 : 200, made);
}

function actionIdOf(request: HttpRequest, inBody: string | undefined): string | undefined {
  const header = headerOf(request, 'Idempotency-Key');
  // A header's other bytes have no one reading, so the same id in a body would not be known for a repeat.
  if (header !== undefined && /[^ -~]/.test(header))
    throw new Refused('bad-request', 'An Idempotency-Key is plain ASCII. Give any other as `actionId` in the body.');
  // The header's standard puts it in quotes, and most clients do not.
  const inHeader = header?.replace(/^"([^"\\]*)"$/, '$1');
  if (inHeader !== undefined && inBody !== undefined && inHeader !== inBody)
    throw new Refused('bad-request', '`actionId` and the Idempotency-Key header differ. Give one of them.');
  return inBody ?? inHeader;
}

async function dispatch({ kernel, caller, request, params: { id, action } }: Call): Promise<HttpReply> {
  const fields = await fieldsOf(request, ['data', 'actionId']);
  const actionId = actionIdOf(request, optionalText('actionId', fields.actionId));
  return jsonReply(200, await kernel.dispatch(caller, { id, action, data: fields.data, actionId }));
}

/** The key is in the body, since no path can carry one such as `..`. */
async function dispatchByKey({ kernel, caller, request, params: { machine, action } }: Call): Promise<HttpReply> {
  const { key, create = false, ...fields } = await fieldsOf(request, ['key', 'create', 'data', 'actionId']);
  if (typeof create !== 'boolean') throw new Refused('bad-request', '`create` must be true or false, or left out.');
  const actionId = actionIdOf(request, optionalText('actionId', fields.actionId));
  const id = { machine, key: requiredText('key', key), create };
  return jsonReply(200, await kernel.dispatch(caller, { id, action, data: fields.data, actionId }));
}

async function get({ kernel, caller, params }: Call): Promise<HttpReply> {
  const instance = await kernel.get(params.id);
  refuseUnlessReads(kernel.context.program.build.manifest, caller, instance.machine);
  return jsonReply(200, instance);
}

async function list({ kernel, caller, query }: Call): Promise<HttpReply> {
  refuseUnlessReadsAll(caller, 'list instances');
  const { machine, after } = query;
  return jsonReply(200, await kernel.list({ machine, after, limit: wholeNumber(query, 'limit') }));
}

async function events({ kernel, caller, params, query }: Call): Promise<HttpReply> {
  refuseUnlessReadsAll(caller, "read an instance's events");
  const limit = wholeNumber(query, 'limit') ?? EVENTS_PER_PAGE;
  const page = await kernel.events(params.id, { after: wholeNumber(query, 'after'), limit });
  return jsonReply(200, { events: page, next: page.length === limit ? page[limit - 1].position : null });
}

async function put({ kernel, caller, request, query }: Call): Promise<HttpReply> {
  refuseUnlessPuts(kernel.context.program.build.manifest, caller);
  return jsonReply(201, { id: await kernel.put(caller, await bytesOf(request, BODY_BYTES_MAX), query) });
}

async function whoCalls({ caller: { kind, name, issuer, claims = {} } }: Call): Promise<HttpReply> {
  return jsonReply(200, { kind, name, issuer, claims });
}

export const CALLER_ROUTES: readonly Route<(call: Call) => Promise<HttpReply>>[] = [
  { method: 'POST', path: '/v1/instances/{id}/actions/{action}', answer: dispatch },
  { method: 'POST', path: '/v1/machines/{machine}/actions/{action}', answer: dispatchByKey },
  { method: 'POST', path: '/v1/instances', answer: create },
  { method: 'GET', path: '/v1/instances', query: ['machine', 'after', 'limit'], answer: list },
  { method: 'GET', path: '/v1/instances/{id}', answer: get },
  { method: 'GET', path: '/v1/instances/{id}/events', query: ['after', 'limit'], answer: events },
  { method: 'POST', path: '/v1/deployments', answer: deploy },
  { method: 'POST', path: '/v1/bodies', query: ['source', 'audience', 'owner'], answer: put },
  { method: 'GET', path: '/v1/caller', answer: whoCalls },
  ...GATE_ROUTES,
];
