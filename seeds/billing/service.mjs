// A service with the checked flow inside it. It keeps no state of its own.
//
//   PUT /subscriptions/ID { "charge": "ch_1" }    starts one
//   GET /subscriptions/ID                         shows it
//   GET /subscriptions/ID/outcome                 waits a while for it to end, or to need a person
//   DELETE /subscriptions/ID                      cancels it
//   GET /changes?after=CURSOR                     what has happened since, for the rest of your system
//   POST /webhook                                 hears from the payment API
//
// Only the webhook is authenticated. Put the other routes behind your own login.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { load, RuntimeError } from '@poly-lang/poly';
import { isSigned, SIGNATURE_HEADER } from './signature.mjs';

const machine = 'billing.Subscription';
const BODY_BYTES_MAX = 64 * 1024;
const CHANGES_MAX = 100;
const OUTCOMES = ['Refunded', 'Ended', 'NeedsHelp', 'Unconfirmed'];
const NO_ROUTE = [404, { error: 'There is no such route.' }];
const STATUSES = { 'bad-request': 400, 'not-found': 404, timeout: 408, conflict: 409, 'too-large': 413 };

async function bodyOf(request) {
  const chunks = [];
  let sizeBytes = 0;
  for await (const chunk of request) {
    sizeBytes += chunk.length;
    if (sizeBytes <= BODY_BYTES_MAX) chunks.push(chunk);
  }
  if (sizeBytes > BODY_BYTES_MAX) throw new RuntimeError('too-large', 'The body is over 64 KiB.');
  return Buffer.concat(chunks);
}

function parsed(parse, text, complaint) {
  try {
    return parse(text);
  } catch {
    throw new RuntimeError('bad-request', complaint);
  }
}

const jsonOf = (body) => parsed(JSON.parse, body, 'The body must be JSON.') ?? {};

/** The sender repeats a webhook until it gets a 2xx. So that waits for the commit, and is given to whatever a repeat cannot mend. */
async function hear(rt, webhookSecret, request) {
  const body = await bodyOf(request);
  if (!isSigned(webhookSecret, body, request.headers[SIGNATURE_HEADER]))
    return [401, { error: 'The signature is wrong, or too old.' }];
  const { id, type, data } = jsonOf(body);
  const key = data?.metadata?.subscription;
  if (!['refund.succeeded', 'refund.failed'].includes(type) || !key) return [200, { heard: false }];
  try {
    const news = { succeeded: type === 'refund.succeeded' };
    const { stepKind } = await rt.dispatch({ machine, key }, 'Webhook', news, { actionId: `webhook ${id}` });
    return [200, { heard: stepKind === 'accepted' }];
  } catch (error) {
    // Some other service's refund.
    if (error.code === 'not-found') return [200, { heard: false }];
    throw error;
  }
}

/** A reader that comes back with the last `cursor` misses no change, and sees none twice. */
async function changesAfter(rt, after) {
  const page = { changes: [], cursor: after };
  for await (const { type, instance, action, state, cursor } of rt.events({ after, follow: false })) {
    page.cursor = cursor;
    if (type !== 'step' || !state) continue;
    const { key } = await rt.get(instance);
    if (page.changes.push({ subscription: key, action, phase: state.phase }) === CHANGES_MAX) break;
  }
  return page;
}

const replyTo = ({ stepKind, rejectReason, state }) =>
  stepKind === 'accepted' ? [200, state] : [409, { error: rejectReason }];

/** Each happens once in a subscription's life, so its name serves as the `actionId`, and a repeat gets the first answer. */
async function answer(rt, webhookSecret, request) {
  const { method, url } = request;
  if (method === 'POST' && url === '/webhook') return hear(rt, webhookSecret, request);
  const [path, query] = url.split('?');
  if (method === 'GET' && path === '/changes')
    return [200, await changesAfter(rt, new URLSearchParams(query).get('after'))];
  const [, segment, outcome] = /^\/subscriptions\/([^/?]+)(\/outcome)?$/.exec(url) ?? [];
  const key = segment && parsed(decodeURIComponent, segment, 'The id must be percent-encoded UTF-8.');
  if (outcome) {
    if (method !== 'GET') return NO_ROUTE;
    return [
      200,
      (await rt.waitFor({ machine, key }, ({ phase }) => OUTCOMES.includes(phase), { timeout: '25s' })).state,
    ];
  }
  if (key && method === 'GET') return [200, (await rt.get({ machine, key })).state];
  if (key && method === 'DELETE')
    return replyTo(await rt.dispatch({ machine, key }, 'Cancel', {}, { actionId: 'cancel' }));
  if (key && method === 'PUT') {
    const data = { payment: jsonOf(await bodyOf(request)).charge };
    return replyTo(await rt.dispatch({ machine, key, create: true }, 'Start', data, { actionId: 'start' }));
  }
  return NO_ROUTE;
}

function failure(error) {
  if (error instanceof RuntimeError && error.code in STATUSES) return [STATUSES[error.code], { error: error.message }];
  console.error(error);
  return [503, { error: 'Try again.' }];
}

/** `options` are those of `load`. */
export async function startService(dir, { webhookSecret, port = 0, ...options }) {
  if (!webhookSecret) throw new Error('The webhook has no secret. Set WEBHOOK_SECRET.');
  const rt = await load(dir, options);
  const server = createServer(async (request, response) => {
    const [status, json] = await answer(rt, webhookSecret, request).catch(failure);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
  });
  async function close() {
    await new Promise((resolve) => server.close(resolve));
    await rt.close();
  }
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(async (error) => {
    await rt.close();
    throw error;
  });
  return { rt, url: `http://127.0.0.1:${server.address().port}`, close };
}
