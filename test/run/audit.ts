// What must be true of the shop's store after any faults, once it has settled.
import { verifyLedger } from '@poly-lang/api';
import { expect } from 'vitest';

async function allOf(readPage, nextAfter) {
  const pages = [await readPage(undefined)];
  while (pages.at(-1).length === 1000) pages.push(await readPage(nextAfter(pages.at(-1).at(-1))));
  return pages.flat();
}

const tally = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);

/** `acks` are the steps that some caller was told of, and `acts` the target's own count for each order. */
export async function auditShop(rt, { acks, acts, dir, store, anchor }) {
  const instances = await allOf(
    async (after) => (await rt.list({ after, limit: 1000 })).instances,
    ({ id }) => id,
  );
  const [steps, ends, outcomes] = [new Map(), new Map(), new Map()];
  for (const { id, seq, state, machine } of instances) {
    const events = await allOf(
      (after) => rt.ledger(id, { after, limit: 1000 }),
      ({ position }) => position,
    );
    const own = events.filter(({ type }) => type === 'step');
    steps.set(id, own);
    expect(
      own.map((step) => step.seq),
      'every step has its event',
    ).toEqual(Array.from({ length: seq }, (_, at) => at + 1));
    const unasked = own.filter(({ origin }) => origin.kind !== 'dispatch');
    expect(
      unasked.filter(({ stepKind }) => stepKind !== 'accepted'),
      'nothing arrives twice',
    ).toEqual([]);
    if (machine !== 'shop.Case' || seq === 0) continue;
    ends.set(own[0].data.order, [...(ends.get(own[0].data.order) ?? []), state.phase]);
    tally(outcomes, state.phase);
  }
  const lost = acks.filter(({ id, seq, actionId }) => steps.get(id)?.[seq - 1]?.origin.actionId !== actionId);
  expect(lost, 'no acknowledged step is lost').toEqual([]);
  expect(
    [...acts].filter(([, count]) => count > 1),
    'the target acts at most once for each order',
  ).toEqual([]);
  expect(
    [...acts.keys()].filter((order) => !ends.has(order)),
    'the target acts only when it is asked',
  ).toEqual([]);
  for (const [order, phases] of ends) {
    const holders = phases.filter((phase) => phase !== 'Declined' && phase !== 'Repeat');
    const allowed = acts.has(order) ? [['Closed'], ['Unknown']] : [[], ['Unknown']];
    expect(allowed, `the outcome of ${order} is true`).toContainEqual(holders);
  }
  const all = [...steps.values()].flat();
  const sent = all.flatMap(({ intents = [] }) =>
    intents.filter(({ intent, id }) => intent === 'send' && id).map(({ id }) => id),
  );
  expect(all.flatMap(({ origin }) => origin.message ?? []).sort(), 'each message takes one step').toEqual(sent.sort());
  await rt.close();
  expect(await verifyLedger(dir, { dev: true, store, anchor })).toMatchObject({ verdict: 'CLEAN' });
  return outcomes;
}
