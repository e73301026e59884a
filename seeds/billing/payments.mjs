// A stand-in for a payment API, on loopback. It takes forms and a bearer secret, acts once for each idempotency key,
// confirms a refund by a signed webhook, and keeps its own count.
import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { text } from 'node:stream/consumers';
import { SIGNATURE_HEADER, sign } from './signature.mjs';

/** Gives the status and JSON of the reply. */
export async function call(method, url, body = '', headers = {}) {
  const [response] = await once(send(url, { method, headers, agent: false }).end(body), 'response');
  return { status: response.statusCode, json: JSON.parse(await text(response)) };
}

const refusal = (status, message) => [status, { error: { message } }];

function stopSubscription(payments, { url }) {
  const id = decodeURIComponent(url.pathname.split('/')[3]);
  if (!payments.unused.has(id)) return refusal(404, 'No such subscription.');
  payments.stopped.add(id);
  const unused = url.searchParams.get('prorate') === 'true' ? payments.unused.get(id) : 0;
  return [200, { id, status: 'canceled', proration: { unused_amount: unused } }];
}

function makeRefund(payments, { headers, form }) {
  if (headers['content-type'] !== 'application/x-www-form-urlencoded') return refusal(415, 'Send a form.');
  if (!form.charge || !/^[1-9]\d*$/.test(form.amount)) return refusal(400, 'Give a charge and an amount.');
  const key = headers['idempotency-key'];
  const known = key && payments.refunds.find((refund) => refund.key === key);
  if (known) return [200, known];
  const metadata = { subscription: form['metadata[subscription]'] };
  const refund = {
    id: `re_${payments.refunds.length + 1}`,
    key,
    charge: form.charge,
    amount: Number(form.amount),
    metadata,
  };
  payments.refunds.push(refund);
  return [200, refund];
}

function act(payments, request) {
  const { method, url, headers } = request;
  if (headers.authorization !== `Bearer ${payments.secret}`) return refusal(401, 'The secret is wrong.');
  if (headers['api-version'] !== '2') return refusal(400, 'Give the header Api-Version: 2.');
  if (method === 'POST' && url.pathname === '/v1/refunds') return makeRefund(payments, request);
  if (method === 'DELETE' && /^\/v1\/subscriptions\/[^/]+$/.test(url.pathname))
    return stopSubscription(payments, request);
  return refusal(404, 'No such route.');
}

/** Each field of the result may be changed while it runs. */
export async function startPayments({ secret, webhookSecret, port = 0 }) {
  const payments = {
    secret,
    webhookSecret,
    webhookUrl: '',
    /** The subscriptions that it knows: by id, the cents that are unused. */
    unused: new Map(),
    stopped: new Set(),
    refunds: [],
    requests: [],
    /** May give a status, to answer with that and not act. */
    beforeActing: async (_request) => undefined,
    /** Is given what was made or changed. May give 'lose', to hang up. */
    beforeReply: async (_json, _request) => undefined,
    /** Sends the refund's webhook. Each call for one refund and type is the same event again. */
    confirm(refund, type = 'refund.succeeded') {
      const body = JSON.stringify({ id: `evt_${refund.id}_${type}`, type, data: refund });
      return call('POST', payments.webhookUrl, body, { [SIGNATURE_HEADER]: sign(payments.webhookSecret, body) });
    },
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  async function serve(incoming, response) {
    const { method, headers } = incoming;
    const form = Object.fromEntries(new URLSearchParams(await text(incoming)));
    const request = { method, url: new URL(incoming.url, payments.url), headers, form };
    payments.requests.push(request);
    const forced = await payments.beforeActing(request);
    const [status, json] = forced ? refusal(forced, 'Not now.') : act(payments, request);
    if (status === 200 && (await payments.beforeReply(json, request)) === 'lose') response.destroy();
    else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
  }
  const server = createServer((incoming, response) => serve(incoming, response).catch(() => response.destroy()));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return Object.assign(payments, { url: `http://127.0.0.1:${server.address().port}` });
}
