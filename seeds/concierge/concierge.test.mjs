// Run with `node --test`. It needs no key, certificate or network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadForTest } from '@poly-lang/poly/testing';

/** Ann has written, and the agent has a mandate. `act` gives the reason of a denial, if there was one. */
async function openTicket(t) {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  rt.script('decision.triage', { ok: { answer: 'Support' } });
  rt.script('payments.refund', 'ok');
  rt.script('mail.send', 'ok');
  const grant = await rt.grant('payments', ['refund']);
  await rt.mandate('helper', [{ kind: 'mail.send' }, { kind: 'payments.refund', ceilings: { cents: 45000 } }]);
  const { id } = await rt.create('concierge.Ticket');
  await rt.dispatch(id, 'Receive', { mail: await rt.put('It broke.', { source: 'inbox' }), customer: 'ann' });
  await rt.settle();
  async function act(action, data) {
    const earlier = (await rt.ledger(id)).length;
    await rt.asAgent('helper').dispatch(id, action, data);
    await rt.settle();
    return (await rt.ledger(id)).slice(earlier).find(({ type }) => type === 'denied')?.reason;
  }
  return { rt, grant, act, paid: () => rt.requests('payments.refund').map(({ data }) => data.cents) };
}

test('a reply goes only to an address on file, with only what that customer may read', async (t) => {
  const { rt, act } = await openTicket(t);
  const [address, text] = [await rt.put('ann@example.com', { source: 'crm' }), await rt.put('Sorry!')];
  const record = (marks) => rt.put('A private record.', { source: 'crm', ...marks });
  assert.equal(await act('Reply', { address: await rt.put('eve@example.net'), text }), 'untrusted-origin');
  assert.equal(await act('Reply', { address, text: await record({ audience: 'staff' }) }), 'above-audience');
  assert.equal(await act('Reply', { address, text: await record({ owner: 'bob' }) }), 'other-owner');
  assert.equal(await act('Reply', { address, text }), undefined);
  assert.deepEqual(
    rt.requests('mail.send').map(({ json }) => json),
    [{ address: 'ann@example.com', text: 'Sorry!', customer: 'ann' }],
  );
});

test('a large refund waits for a person, and counts against the budget of its day', async (t) => {
  const { rt, act, paid } = await openTicket(t);
  await act('Refund', { order: 'A-1', cents: 45000 });
  assert.deepEqual(paid(), []);
  await rt.approve((await rt.inbox())[0].intent);
  await rt.settle();
  assert.equal(await act('Refund', { order: 'A-2', cents: 6000 }), 'over-budget:refunds');
  await rt.advance('1d');
  await act('Refund', { order: 'A-2', cents: 6000 });
  assert.deepEqual(paid(), [45000, 6000]);
});

test('an order is refunded once, within the mandate, and while the grant stands', async (t) => {
  const { rt, grant, act, paid } = await openTicket(t);
  assert.equal(await act('Refund', { order: 'A-1', cents: 45001 }), 'outside-mandate');
  await act('Refund', { order: 'A-1', cents: 2000 });
  await act('Refund', { order: 'A-1', cents: 2000 });
  await rt.revoke(grant);
  assert.equal(await act('Refund', { order: 'A-2', cents: 2000 }), 'no-grant');
  assert.deepEqual(paid(), [2000]);
});
