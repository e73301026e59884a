// The OpenAPI 3.1 description of one program's API, with an operation for each action that a caller may dispatch.
import type { JsonObject } from '@poly-lang/core';
import type { Machine, Program } from '@poly-lang/run';
import { INSTANCE_ID, REPLY_SCHEMAS, ref } from './replies.ts';
import { anyOf, closed, type Schema, schemaOfPlaces } from './schema.ts';

const NAME: Schema = { type: 'string', minLength: 1, maxLength: 512 };
const ID = { name: 'id', in: 'path', required: true, schema: INSTANCE_ID };
const ACTION_ID = { name: 'Idempotency-Key', in: 'header', schema: NAME, description: 'The same as `actionId`' };

const inQuery = (name: string, schema: Schema, description: string): JsonObject => ({
  name,
  in: 'query',
  schema,
  description,
});

const LIMIT = inQuery('limit', { type: 'integer', minimum: 1, maximum: 1000, default: 100 }, 'The size of a page');

const json = (schema: Schema): JsonObject => ({ content: { 'application/json': { schema } } });
const takes = (schema: Schema): JsonObject => ({ required: true, ...json(schema) });
const gives = (name: string, description: string): JsonObject => ({ description, ...json(ref(name)) });

function operation(operationId: string, summary: string, responses: JsonObject, rest: JsonObject = {}): JsonObject {
  return {
    operationId,
    summary,
    ...rest,
    responses: { ...responses, default: gives('Error', 'The call was refused, or failed') },
  };
}

/** A component's name has a small alphabet, and a program's names may be in any script. */
const componentName = (name: string): string =>
  name.replace(/[^\w.]/gu, (letter) => `-${letter.codePointAt(0)?.toString(16)}-`);

const stateName = ({ plan }: Machine): string => componentName(`${plan.name}.state`);
const dataName = ({ plan }: Machine, action: string): string => componentName(`${plan.name}.${action}.data`);

const offeredBy = ({ plan, module }: Machine): Machine['module']['description']['actions'] =>
  module.description.actions.filter(({ name }) => [...plan.callable.person, ...plan.callable.agent].includes(name));

function programSchemas(machines: readonly Machine[]): Record<string, Schema> {
  const earlier = { type: 'object', description: 'The state of an instance that runs an earlier build' };
  return Object.fromEntries([
    ['State', anyOf([...machines.map((machine) => ref(stateName(machine))), earlier])],
    ...machines.flatMap((machine) => [
      [stateName(machine), schemaOfPlaces(machine.module.description.fields)],
      ...offeredBy(machine).map(({ name, params }) => [dataName(machine, name), schemaOfPlaces(params)]),
    ]),
  ]);
}

/** Machines whose actions have one name share its path. */
function dispatchOperation(action: string, machines: readonly Machine[]): JsonObject {
  const owners = machines.filter((machine) => offeredBy(machine).some(({ name }) => name === action));
  const needsData = owners.flatMap(offeredBy).every(({ name, params }) => name !== action || params.length > 0);
  const data = anyOf(owners.map((machine) => ref(dataName(machine, action))));
  return operation(
    `dispatch${action}`,
    `Offer ${action} to an instance of ${owners.map(({ plan }) => plan.name).join(' or ')}`,
    { 200: gives('Step', 'The step, whether or not the machine accepted it') },
    {
      parameters: [ID, ACTION_ID],
      requestBody: { required: needsData, ...json(closed({ data, actionId: NAME }, needsData ? ['data'] : [])) },
    },
  );
}

function keyedPaths(machine: Machine): [path: string, item: JsonObject][] {
  const { name: owner } = machine.plan;
  const create = { type: 'boolean', default: false, description: 'Make the instance too, if the key has none' };
  return offeredBy(machine).map(({ name, params }) => {
    const fields = { key: NAME, create, data: ref(dataName(machine, name)), actionId: NAME };
    const post = operation(
      `dispatchByKey.${owner}.${name}`,
      `Offer ${name} to the ${owner} that has this key`,
      { 200: gives('KeyedStep', 'The step, whether or not the machine accepted it') },
      { parameters: [ACTION_ID], requestBody: takes(closed(fields, params.length > 0 ? ['key', 'data'] : ['key'])) },
    );
    return [`/v1/machines/${encodeURIComponent(owner)}/actions/${encodeURIComponent(name)}`, { post }];
  });
}

function instancePaths(machines: readonly Machine[]): JsonObject {
  const machine = { type: 'string', enum: machines.map(({ plan }) => plan.name) };
  const state = { type: 'object', description: 'Initial values, as a configuration of the program gives them' };
  const actions = new Set(machines.flatMap(offeredBy).map(({ name }) => name));
  const after = (schema: Schema): JsonObject => inQuery('after', schema, 'The `next` of the page before');
  return {
    '/v1/instances': {
      post: operation(
        'createInstance',
        'Create an instance, or get the one that has this key',
        { 200: gives('Created', 'The key had an instance already'), 201: gives('Created', 'A new instance') },
        { requestBody: takes(closed({ machine, key: NAME, state }, ['machine'])) },
      ),
      get: operation(
        'listInstances',
        'List instances, in order of id',
        { 200: gives('InstancePage', 'One page') },
        {
          parameters: [inQuery('machine', { type: 'string' }, 'Only those of this machine'), after(INSTANCE_ID), LIMIT],
        },
      ),
    },
    '/v1/instances/{id}': {
      get: operation(
        'getInstance',
        'Read an instance, with its open effects and timers',
        { 200: gives('Instance', 'The instance') },
        { parameters: [ID] },
      ),
    },
    '/v1/instances/{id}/events': {
      get: operation(
        'listEvents',
        "Read an instance's ledger events, oldest first",
        { 200: gives('EventPage', 'One page') },
        { parameters: [ID, after({ type: 'integer', minimum: 0 }), LIMIT] },
      ),
    },
    ...Object.fromEntries(
      [...actions].map((action) => [
        `/v1/instances/{id}/actions/${encodeURIComponent(action)}`,
        { post: dispatchOperation(action, machines) },
      ]),
    ),
    ...Object.fromEntries(machines.flatMap(keyedPaths)),
  };
}

function deploymentPaths({ build }: Program): JsonObject {
  const names = build.manifest.configurations.map(({ name }) => name);
  if (names.length === 0) return {};
  const post = operation(
    'deploy',
    'Create all the instances of a configuration, wired as it was checked',
    { 200: gives('Deployed', 'The key was deployed already'), 201: gives('Deployed', 'New instances') },
    { requestBody: takes(closed({ configuration: { type: 'string', enum: names }, key: NAME }, ['configuration'])) },
  );
  return { '/v1/deployments': { post } };
}

const TEXT: Schema = { type: 'string' };
const SIGNATURES: Schema = { type: 'array', items: closed({ keyid: TEXT, sig: TEXT }, ['keyid', 'sig']) };
const ENVELOPE = { payloadType: TEXT, payload: TEXT, signatures: SIGNATURES };

const GATE_PATHS: JsonObject = {
  '/v1/records': {
    post: operation(
      'fileRecord',
      'File a signed record, such as a command writes with --out',
      { 201: gives('Filed', 'It counts from now') },
      { requestBody: takes(closed(ENVELOPE, Object.keys(ENVELOPE))) },
    ),
  },
  '/v1/inbox': {
    get: operation('getInbox', 'List the effects that wait for a person', {
      200: gives('Inbox', 'Oldest first. Anyone but a person of the keyring is told only of their own'),
    }),
  },
  '/v1/intents/{intent}/why': {
    get: operation(
      'explainIntent',
      'Tell what the gate saw and said of an effect, and what became of it',
      { 200: gives('Explanation', 'Anyone but a person of the keyring is given only an outline of their own') },
      { parameters: [{ name: 'intent', in: 'path', required: true, schema: TEXT }] },
    ),
  },
  '/v1/authority': {
    get: operation('getAuthority', 'List grants and mandates', {
      200: gives('Authority', 'An agent is told only of the mandates that it holds or has passed on'),
    }),
  },
};

const FIXED_PATHS: JsonObject = {
  '/v1/bodies': {
    post: operation(
      'putBody',
      'Store bytes, to pass as a Content',
      { 201: gives('Stored', 'The id to pass') },
      {
        parameters: [
          inQuery('source', NAME, 'Where it came from: a source for which poly.json lists the caller'),
          inQuery('audience', NAME, 'Its class of audience'),
          inQuery('owner', NAME, 'Whose it is'),
        ],
        requestBody: { required: true, content: { 'application/octet-stream': {} } },
      },
    ),
  },
  '/v1/caller': {
    get: operation('getCaller', 'Say whose token this is', { 200: gives('Caller', 'The caller, with its claims') }),
  },
  '/health': {
    get: operation(
      'getHealth',
      'Say whether the store answers, and whether effects are held',
      {
        200: gives('Health', 'Steps are being taken'),
        503: { description: 'The store is down, or the server is full', ...json(anyOf([ref('Health'), ref('Error')])) },
      },
      { security: [] },
    ),
  },
  '/metrics': {
    get: operation(
      'getMetrics',
      'Metrics for Prometheus',
      { 200: { description: 'Its text format', content: { 'text/plain': {} } } },
      { security: [] },
    ),
  },
};

export function describeApi(program: Program): JsonObject {
  const machines = [...program.machines.values()];
  const { manifest, digest } = program.build;
  const description = 'From `poly token`, or from an issuer that poly.json lists';
  return {
    openapi: '3.1.0',
    info: { title: manifest.project, version: digest },
    security: [{ token: [] }],
    paths: { ...instancePaths(machines), ...deploymentPaths(program), ...GATE_PATHS, ...FIXED_PATHS },
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT', description } },
      schemas: { ...REPLY_SCHEMAS, ...programSchemas(machines) },
    },
  };
}
