// A program with every kind of intent, and a payment service that counts for itself.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { admit, load } from '@poly-lang/api';
import { expect, onTestFinished } from 'vitest';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { folderWith } from '../cli.ts';

const REPLIES = 'ok -> Sent() failed -> NotSent() exhausted -> Lost() duplicate -> Again()';

/** A refund carries a key and is retried. A wire has no key, so it is tried once. */
export const shopSource = ({
  url,
  retry = 'attempts 8, base 20ms, timeout 10s',
  window = '1h',
  oncePer = 'once per order',
}) => `
module shop
opaque OrderId
enum Phase { New, Paying, Paid, Closed, Declined, Unknown, Repeat }

service machine Clerk {
  state { notes: 0..9 = 0 }
  action Note()
  on Note { notes' = (notes + 1) % 10 }
}

machine Case {
  state { phase: Phase = New, clerk: Ref<Clerk> = none }
  terminal phase in { Closed, Declined, Unknown, Repeat }
  action Ask(order: OrderId, byWire: bool, clerk: Ref<Clerk>)
  action Sent()
  action NotSent()
  action Lost()
  action Again()
  action Rest()

  effect refund(order: OrderId) {
    kind "payments.refund" labels { egress:external } class irreversible targets { egress: "${url}/refunds" }
    retry { ${retry} } idempotent header "Idempotency-Key" window ${window} ${oncePer} ${REPLIES}
  }
  effect wire(order: OrderId) {
    kind "payments.wire" labels { egress:external } class irreversible targets { egress: "${url}/wires" }
    retry { attempts 1, timeout 10s } once per order ${REPLIES}
  }

  on Ask(order, byWire, clerk) {
    require phase == New else reject "asked"
    phase' = Paying
    clerk' = clerk
    if byWire { emit wire(order: order) } else { emit refund(order: order) }
  }
  on Sent {
    require phase == Paying else reject "stale"
    phase' = Paid
    send clerk <- Note()
    after 30ms -> Rest() as rest
  }
  on Rest { require phase == Paid else reject "stale" phase' = Closed }
  on NotSent { require phase == Paying else reject "stale" phase' = Declined }
  on Lost { require phase == Paying else reject "stale" phase' = Unknown }
  on Again { require phase == Paying else reject "stale" phase' = Repeat }
}
`;

export async function admitted(files) {
  const dir = folderWith(files);
  expect(await admit(dir, { dev: true })).toMatchObject({ admitted: true, diagnostics: [] });
  return dir;
}

export const admittedShop = (options) => admitted({ 'shop.poly': shopSource(options) });

export async function loaded(dir, options = {}) {
  const rt = await load(dir, { dev: true, onNotice() {}, ...options });
  onTestFinished(() => rt.close({ graceMs: 0 }));
  return rt;
}

/** `script(request)` may give a status to answer without acting, 'lose' to act and hang up, or a promise of either. */
export async function startPayments(script = () => undefined) {
  const [acts, keys, requests] = [new Map(), new Set(), []];
  const server = createServer(async (incoming, response) => {
    const chunks = await incoming.toArray().catch(() => undefined);
    if (!chunks) return;
    const request = { path: incoming.url, key: incoming.headers['idempotency-key'], ...JSON.parse(chunks.join('')) };
    requests.push(request);
    const fate = await script(request);
    if (typeof fate === 'number') return response.writeHead(fate).end();
    if (request.path === '/wires' || !keys.has(request.key))
      acts.set(request.order, (acts.get(request.order) ?? 0) + 1);
    keys.add(request.key);
    if (fate === 'lose') response.destroy();
    else response.end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, acts, requests };
}

export async function ask(rt, order, { byWire = false, clerk = null } = {}) {
  const { id } = await rt.create('shop.Case');
  await rt.dispatch(id, 'Ask', { order, byWire, clerk });
  return id;
}

export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 20 });

export const settled = (rt) => eventually(() => rt.status()).toMatchObject({ intents: 0, timers: 0, messages: 0 });

export const phaseOf = async (rt, id) => (await rt.get(id)).state.phase;

export async function changeRows(dir, store, sql) {
  const database = await openDatabase(dir, store);
  await database.transaction('exclusive', (session) => session.run(sql)).finally(database.close);
}
