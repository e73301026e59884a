// What happens to a store before it is frozen. It ends with work of every kind still to do.
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Runtime } from '@poly-lang/api';
import { jsonText, readJson, writeFile } from '../files.ts';
import { contentsOf } from './contents.ts';
import { library, poly } from './product.ts';
import { CENTURY } from './program.ts';

export interface Site {
  /** Holds `first/` and `project/`, which are the two builds, and `mined/`. */
  readonly root: string;
  /** Where the files of this store go. */
  readonly folder: string;
  /** The store that is lost, and a function that backs it up and gives the copy. */
  readonly lost: string;
  readonly backUp: () => string;
}

const LIFE = { expiresIn: CENTURY } as const;
const WHY = { reason: 'for the fixture' };

async function until<Found>(look: () => Promise<Found | undefined | false>): Promise<Found> {
  for (const end = Date.now() + 60_000; Date.now() < end; await setTimeout(20)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`This never came true: ${look}`);
}

/** An order that begins with `lost` gets no answer. */
async function start(dir: string, store: string, anchor: string): Promise<Runtime> {
  const rt = await library.load(dir, { store, anchor, onNotice() {} });
  rt.handle('bank.pay', ({ order }) => {
    if (String(order).startsWith('lost')) throw new Error('The line went dead.');
  });
  return rt;
}

/** Gives the intent, once it has ended or waits for a person. */
async function ask(rt: Runtime, order: string, amount: number, to: string, agent?: string): Promise<string> {
  const { id } = await rt.create('shop.Desk', { key: order });
  await (agent ? rt.asAgent(agent) : rt).dispatch(id, 'Ask', { order, amount, to });
  const intent = await firstIntent(rt, id);
  await until(async () => ['escalated', 'completed'].includes((await rt.why(intent)).status));
  return intent;
}

async function firstIntent(rt: Runtime, id: string): Promise<string> {
  const [intent] = (await rt.ledger(id)).flatMap((event) => (event.type === 'step' && event.intents) || []);
  if (intent && 'id' in intent && intent.id) return intent.id;
  throw new Error(`${id} has no intent`);
}

/** The first build runs, and its store is restored from a backup. */
async function beforeRestore({ root, folder, lost, backUp }: Site): Promise<{ store: string; to: string }> {
  const [dir, anchor] = [join(root, 'first'), join(folder, 'anchor')];
  let rt = await start(dir, lost, anchor);
  await (await rt.withKey({ key: 'alice' })).grant('bank', ['refund'], LIFE);
  const to = await rt.put('Konto № 42', { source: 'crm', audience: 'customer', owner: 'ann' });
  await rt.create('shop.Tally', { key: 'on the first build' });
  await rt.close();
  const store = backUp();
  rt = await start(dir, lost, anchor);
  await ask(rt, 'forgotten', 5, to);
  await rt.close();
  const sent = join(root, 'sent.jsonl');
  writeFile(sent, `${JSON.stringify({ kind: 'bank.pay', data: { order: 'forgotten' } })}\n`);
  poly(dir, 'reconcile', '--store', store, '--anchor', anchor, '--sent', sent, '--reason', WHY.reason);
  return { store, to };
}

async function decideAndSign(rt: Runtime, root: string, to: string): Promise<void> {
  const [alice, helper] = [await rt.withKey({ key: 'alice' }), await rt.withKey({ key: 'helper' })];
  const rules = join(root, 'mined');
  const known = readJson<{ rules: { id: string; kind: string; a: string }[] }>(join(rules, 'rules.json')).rules;
  const rule = known.find(({ kind, a }) => kind === 'at-most-once' && a === 'Ask');
  await alice.adjudicate(String(rule?.id), 'real', { rules });
  await alice.revoke(await alice.grant('bank', ['refund'], LIFE));
  await alice.mandate('helper', [{ kind: 'bank.pay', ceilings: { amount: 50 } }], LIFE);
  await helper.revoke(await helper.mandate('junior'));
  await alice.pause(WHY);
  await alice.resume(WHY);

  await ask(rt, 'by agent', 10, to, 'helper');
  for (const [order, answer] of [
    ['approved', alice.approve],
    ['denied', alice.deny],
  ] as const) {
    const intent = await ask(rt, order, 600, to);
    await answer(intent);
    await until(async () => (await rt.why(intent)).status === 'completed');
  }
  await ask(rt, 'waiting', 200, to);
  await ask(rt, 'lost', 30, to);
  await alice.resolve(await ask(rt, 'lost and settled', 30, to), { happened: false, ...WHY });
  const retried = await ask(rt, 'lost twice', 30, to);
  await alice.retry(retried, WHY);
  await until(async () => (await rt.why(retried)).history.filter(({ type }) => type === 'answer').length === 2);
  await ask(rt, 'watched', 77, to);
  await alice.abandon((await rt.create('shop.Desk', { key: 'abandoned' })).id, WHY);

  const { id } = await rt.create('shop.Triage', { key: 'judged' });
  await rt.dispatch(id, 'Look', { size: 7 });
  await rt.waitFor(id, ({ risk }) => risk === 'High');
  await alice.verdict(await firstIntent(rt, id), 'right');
}

/** Gives the store. Beside it go its anchors, its export, a record that is signed and not filed, and `recorded.json`. */
export async function liveThrough(site: Site): Promise<string> {
  const { root, folder } = site;
  const [dir, anchor] = [join(root, 'project'), join(folder, 'anchor')];
  const { store, to } = await beforeRestore(site);
  let rt = await start(dir, store, anchor);
  await decideAndSign(rt, root, to);
  const bodies = [to, await rt.put(Uint8Array.of(0, 255, 128)), await rt.put('to be erased')];
  await rt.close();
  poly(dir, 'ledger', 'erase', bodies[2], '--store', store);

  rt = await library.load(dir, { store, worker: false });
  const feed = [];
  for await (const { cursor, hash } of rt.events({ follow: false })) feed.push({ cursor, hash });
  const { instances } = await rt.deploy('shop.tower', { key: 'main' });
  await rt.dispatch(instances.bell, 'Set');
  const request = { order: 'open', amount: 40, to };
  const { id } = await rt.create('shop.Desk', { key: 'open' });
  const result = await rt.dispatch(id, 'Ask', request, { actionId: 'first' });
  const contents = await contentsOf(rt, bodies);
  await rt.close();

  const on = (...args: string[]): string => poly(dir, ...args, '--store', store);
  on('mandate', 'junior', '--kind', 'bank.pay', '--for', CENTURY, '--out', join(folder, 'mandate.json'));
  on('ledger', 'export', '--out', join(folder, 'ledger.jsonl'));
  const recorded = { bodies, tower: instances, first: { id, request, result }, cursors: feed.slice(-2), contents };
  writeFile(join(folder, 'recorded.json'), jsonText(recorded));
  return store;
}
