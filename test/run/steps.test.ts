import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { admit, load, RuntimeError } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { connect } from '../../packages/poly-api/src/running/connect.ts';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { folderWith } from '../cli.ts';
import { admitted, eventually, loaded, settled } from './shop.ts';
import { onBothStores } from './stores.ts';

const TILL = `module shop
enum Role { Clerk, Boss }
opaque Tag
claims Staff { id: Principal, role: Role }
service machine Till {
  state { count: 0..9 = 0, by: Principal = none, note: Content = none, rung: 0..9 = 0 }
  action Add(n: 1..3)
  action Stretch(n: int check 0..1 disclosed)
  action Reset()
  action Attach(note: Content)
  action Label(tag: Tag)
  action Arm(slot: 0..1, ms: int check { 50, 600000 })
  action Disarm(slot: 0..1)
  action Ring(slot: 0..1)
  action Ignored()
  on Add(n) { require count + n <= 9 else reject "full" count' = count + n }
  on Stretch(n) { count' = n }
  on Reset by who: Staff { require who.role == Boss else reject "not-the-boss" count' = 0 by' = who.id }
  on Attach(note) { note' = note }
  on Label(tag) { count' = 1 }
  on Arm(slot, ms) { require rung == 0 && count < 9 else reject "rung" count' = count + 1 after (ms) ms -> Ring(slot: slot) as bell[slot] }
  on Disarm(slot) { cancel bell[slot] }
  on Ring(slot) { require rung == 0 else reject "rung" rung' = 1 + slot }
}`;

const refusal = (call) =>
  call.then(
    () => 'no refusal',
    (error) => (error instanceof RuntimeError ? `${error.code}: ${error.message}` : error),
  );

onBothStores('steps', ({ newStore }) => {
  async function till(options = {}) {
    const [dir, store] = [await admitted({ 'till.poly': TILL }), newStore()];
    const rt = await loaded(dir, { store, ...options });
    return { dir, store, rt, id: (await rt.create('shop.Till')).id };
  }

  it('are accepted, rejected or unhandled, and are there after a restart', async () => {
    const { dir, store, rt, id } = await till();
    const state = { count: 3, by: null, note: null, rung: 0 };
    expect(await rt.dispatch(id, 'Add', { n: 3 })).toEqual({ seq: 1, stepKind: 'accepted', state });
    expect(await rt.dispatch(id, 'Ignored')).toEqual({ seq: 2, stepKind: 'unhandled', state });
    expect(await rt.dispatch(id, 'Reset')).toEqual({
      seq: 3,
      stepKind: 'rejected',
      rejectReason: 'claims-unverified',
      state,
    });
    await rt.close();
    expect(await refusal(rt.get(id))).toMatch(/^closed/);
    expect(await (await loaded(dir, { store })).get(id)).toMatchObject({ machine: 'shop.Till', seq: 3, state });
  });

  it('of one instance are taken one at a time, from any number of runtimes', async () => {
    const { dir, store, rt, id } = await till();
    const both = [rt, await loaded(dir, { store })];
    const results = await Promise.all(
      Array.from({ length: 40 }, (_, at) => both[at % 2].dispatch(id, 'Add', { n: 1 })),
    );
    expect(new Set(results.map(({ seq }) => seq)).size).toBe(40);
    expect(results.filter(({ stepKind }) => stepKind === 'accepted')).toHaveLength(9);
    const made = await Promise.all(
      Array.from({ length: 10 }, (_, at) => both[at % 2].create('shop.Till', { key: "a'\0\ud800" })),
    );
    expect([new Set(made.map((each) => each.id)).size, made.filter(({ created }) => created).length]).toEqual([1, 1]);
    expect((await rt.get(made[0].id)).key).toBe("a'\0\ud800");
  });

  it('with an actionId give the first result for ever, unless it was a rejection', async () => {
    const { rt, id } = await till();
    const add = (n, actionId) => rt.dispatch(id, 'Add', { n }, { actionId });
    const [first, twin] = await Promise.all([add(3, 'a'), add(3, 'a')]);
    await add(3, 'b');
    await add(3, 'c');
    expect([twin, await add(3, 'a')]).toEqual([first, first]);
    expect(await refusal(add(2, 'a'))).toMatch(/^conflict: The actionId "a" was used for step 1/);
    expect(await add(3, 'd')).toMatchObject({ seq: 4, rejectReason: 'full' });
    const reset = (who) =>
      rt.dispatch(id, 'Reset', {}, { actionId: 'r', claims: { id: who, role: 'Boss', at: Math.random() } });
    expect(await reset('ann')).toEqual(await reset('ann'));
    expect(await refusal(reset('bob'))).toMatch(/^conflict/);
    expect(await add(3, 'd')).toMatchObject({ seq: 6, stepKind: 'accepted' });
  });

  it('are not taken for a bad call, which is told what is wrong', async () => {
    const { rt, id } = await till();
    const circle = { n: 1 };
    circle.n = circle;
    const calls = [
      [
        () => rt.dispatch(id, 'Add', { n: 4 }),
        'bad-request: The data of Add is ill-typed: data.n must be a whole number from 1 to 3, not 4.',
      ],
      [() => rt.dispatch(id, 'Add', { n: '1' }), 'data.n must be a whole number from 1 to 3, not this string.'],
      [() => rt.dispatch(id, 'Add', circle, { actionId: 'a' }), 'not this object'],
      [() => rt.dispatch(id, 'Add'), 'data.n is missing'],
      [() => rt.dispatch(id, 'Add', null), 'data must be an object, not null'],
      [() => rt.dispatch(id, 'Reset', { who: { id: 'x', role: 'Boss' } }), 'data has no place for "who"'],
      [() => rt.dispatch(id, 'Addd', { n: 1 }), 'did you mean `Add`?'],
      [() => rt.dispatch(id, 'Add', { n: 1 }, { actionID: 'a' }), 'did you mean `actionId`?'],
      [() => rt.dispatch(id, 'Add', { n: 1 }, { actionId: 7 }), '`actionId` must be a string'],
      [() => rt.dispatch(id, 'Label', { tag: 'x'.repeat(70_000) }), 'too-large'],
      [() => rt.dispatch(id, 'Ring', { slot: 0 }), 'forbidden: Ring is a completion or a timer'],
      [() => rt.dispatch("' OR 1 --\0", 'Add', { n: 1 }), 'not-found: There is no instance'],
      [() => rt.dispatch('0'.repeat(32), 'Add', { n: 1 }), 'not-found: There is no instance'],
      [() => rt.create('Till'), 'shop.Till'],
      [() => rt.create('shop.Till', { state: { count: 5 } }), 'No configuration starts a shop.Till in this state'],
      [() => rt.close({ graceMs: -1 }), '`graceMs` must be'],
      [() => rt.list({ limit: 0 }), '`limit` must be'],
      [() => rt.list({ machine: 'shop.Til' }), 'did you mean `shop.Till`?'],
    ];
    const results = await Promise.all([...calls.map(([call]) => refusal(call())), rt.dispatch(id, 'Add', { n: 1 })]);
    expect(results).toEqual([
      ...calls.map(([, words]) => expect.stringContaining(words)),
      expect.objectContaining({ seq: 1 }),
    ]);
    expect((await rt.list()).instances).toHaveLength(1);
  });

  it("that would leave a field's type are refused and recorded, and one outside its domain marks the instance", async () => {
    const { rt, id } = await till();
    expect(await rt.dispatch(id, 'Stretch', { n: 10 })).toMatchObject({
      rejectReason: 'poisoned',
      state: { count: 0 },
    });
    expect((await rt.ledger(id)).at(-1)).toMatchObject({ type: 'step', stepKind: 'rejected', misfit: 'count' });
    await rt.dispatch(id, 'Stretch', { n: 1 });
    expect(await rt.dispatch(id, 'Arm', { slot: 0, ms: 51 })).toMatchObject({ rejectReason: 'outside-check-domain' });
    expect((await rt.get(id)).marked).toBe(false);
    await rt.dispatch(id, 'Stretch', { n: 5 });
    expect(await rt.get(id)).toMatchObject({ marked: true, state: { count: 5 } });
  });

  it('record only the claims that the handler declares', async () => {
    const { rt, id } = await till();
    const reset = (claims) => rt.dispatch(id, 'Reset', {}, { claims });
    expect(await reset({ id: 'ann', role: 'Owner' })).toMatchObject({ rejectReason: 'claims-unverified' });
    expect(await reset({ id: 'ann', role: 'Boss', token: 'hunter2' })).toMatchObject({ state: { by: 'ann' } });
    expect((await rt.ledger(id)).at(-1).claims).toEqual({ id: 'ann', role: 'Boss' });
  });

  it('take a Content only if it names a stored body, and each body has its own record', async () => {
    const { dir, store, rt, id } = await till();
    const [one, two] = [
      await rt.put('héllo', { source: 'crm', owner: 'ann' }),
      await rt.put('héllo', { source: 'crm', owner: 'ann' }),
    ];
    expect(one).not.toBe(two);
    expect(await rt.read(one)).toMatchObject({ source: 'crm', owner: 'ann', bytes: Buffer.from('héllo') });
    expect(await rt.dispatch(id, 'Attach', { note: 'héllo' })).toMatchObject({ rejectReason: 'content-missing' });
    expect(await rt.dispatch(id, 'Attach', { note: one })).toMatchObject({ state: { note: one } });
    expect(JSON.stringify((await rt.ledger(id)).at(-1))).not.toContain('héllo');
    const { kernel, close } = await connect(dir, { dev: true, store, worker: false });
    const agent = { kind: 'agent', name: 'bot' };
    expect(await refusal(kernel.put(agent, 'x', { source: 'crm' }))).toMatch(/^forbidden/);
    expect(await refusal(kernel.dispatch(agent, { id, action: 'Add', data: { n: 1 } }))).toMatch(/^forbidden/);
    expect(await refusal(kernel.create(agent, { machine: 'shop.Till' }))).toMatch(/^forbidden/);
    await close();
  });

  it('arm, replace and cancel timers, which fire once, after a restart too, and a rejected one is reported', async () => {
    const { dir, store, rt, id } = await till({ worker: false });
    const { id: cancelled } = await rt.create('shop.Till');
    await rt.dispatch(cancelled, 'Arm', { slot: 0, ms: 50 });
    await rt.dispatch(cancelled, 'Disarm', { slot: 0 });
    for (const [slot, ms] of [
      [1, 600_000],
      [1, 50],
      [0, 50],
    ]) {
      await rt.dispatch(id, 'Arm', { slot, ms });
      await sleep(2);
    }
    expect((await rt.get(id)).timers).toMatchObject([{ key: 'bell', index: 1 }, { index: 0 }]);
    await rt.close();
    const notices = [];
    const again = await loaded(dir, { store, anchor: folderWith({}), onNotice: (notice) => notices.push(notice) });
    await settled(again);
    const rings = (await again.ledger(id)).filter(({ action }) => action === 'Ring');
    expect(rings.map(({ stepKind, at, origin }) => [stepKind, at >= origin.deadline])).toEqual([
      ['accepted', true],
      ['rejected', true],
    ]);
    expect([(await again.get(id)).state.rung, (await again.get(cancelled)).seq]).toEqual([2, 2]);
    await eventually(() => notices).toMatchObject([{ code: 'step-refused', instance: id }]);
  });

  it('carry messages between the instances of a deployed configuration', async () => {
    const rt = await loaded(await admitted({ 'booking.poly': readFileSync('seeds/booking/booking.poly') }), {
      store: newStore(),
    });
    const { instances } = await rt.deploy('bookings.last-seat', { key: '12A' });
    expect(await rt.deploy('bookings.last-seat', { key: '12A' })).toEqual({ created: false, instances });
    const late = await rt.create('bookings.Guest', { state: { seat: instances.seat } });
    expect(await refusal(rt.create('bookings.Guest', { state: { seat: late.id } }))).toMatch(
      /an instance of bookings.Seat/,
    );
    const guests = [instances['guests[0]'], instances['guests[1]'], late.id];
    await Promise.all(guests.map((guest) => rt.dispatch(guest, 'Choose')));
    const progress = async () => (await Promise.all(guests.map(rt.get))).map(({ state }) => state.progress).sort();
    await eventually(progress).toEqual(['Holding', 'TurnedAway', 'TurnedAway']);
    await rt.dispatch((await rt.get(instances.seat)).state.holder, 'Confirm');
    await settled(rt);
    expect(await progress()).toEqual(['Booked', 'TurnedAway', 'TurnedAway']);
    const first = await rt.list({ machine: 'bookings.Guest', limit: 2 });
    const second = await rt.list({ machine: 'bookings.Guest', after: first.next });
    expect([[...first.instances, ...second.instances].map(({ id }) => id), second.next]).toEqual([guests.sort(), null]);
  });

  it('are never taken by a deployment that a later build has added to', async () => {
    const [source, store] = [readFileSync('seeds/booking/booking.poly', 'utf8'), newStore()];
    const settings = { 'poly.json': '{ "format": 1, "project": "seats" }' };
    const dir = await admitted({ 'booking.poly': source.replace('inputs {', 'spare: Seat inputs {'), ...settings });
    await (await loaded(dir, { store })).deploy('bookings.last-seat', { key: '12A' });
    writeFileSync(`${dir}/booking.poly`, source.replace('inputs {', 'other: Seat inputs {'));
    expect(await admit(dir, { dev: true })).toMatchObject({ admitted: true });
    const rt = await loaded(dir, { store });
    expect(await refusal(rt.deploy('bookings.last-seat', { key: '12A' }))).toMatch(/^conflict/);
    expect((await rt.list()).instances).toHaveLength(4);
  });

  it("a newer store is refused untouched, and so is another project's", async () => {
    const { dir, store, rt } = await till();
    await rt.close();
    await expect(load(await admitted({ 'till.poly': TILL }), { dev: true, store })).rejects.toThrow(
      'belongs to the project',
    );
    async function using(use) {
      const database = await openDatabase(dir, store);
      return use(database).finally(database.close);
    }
    await using(({ reader }) => reader.run('UPDATE poly_store SET format = 3'));
    const contents = () =>
      using(async ({ reader, tables }) =>
        Promise.all((await tables(reader)).sort().map((name) => reader.all(`SELECT * FROM ${name}`))),
      );
    const before = await contents();
    await expect(load(dir, { dev: true, store })).rejects.toThrow('has format 3, and this Poly reads formats up to 2');
    expect(await contents()).toEqual(before);
  });
});

it('a store that cannot be used is named with its cause, and without its password', async () => {
  const [dir, folder] = [await admitted({ 'till.poly': TILL }), folderWith({})];
  writeFileSync(`${folder}/notes.txt`, 'These are my notes, and not a database.\n'.repeat(20));
  const why = (store) => load(dir, { dev: true, store }).catch(({ message }) => message);
  expect(await why(`${folder}/notes.txt`)).toMatch(/not a database\. Name a Poly store/);
  expect(readFileSync(`${folder}/notes.txt`, 'utf8')).toMatch(/^These are my notes/);
  expect(await why(folder)).toMatch(/^The store .* failed/);
  for (const store of [
    'mysql://me:hunter2@db/x',
    `postgres://me:hunter2@/x?host=${encodeURIComponent(folder)}`,
    'postgres://me:hunter2@[/',
  ])
    expect(await why(store)).toMatch(/^(?!.*hunter2).*(postgres:\/\/)/);
  await expect(load(dir, { dev: true, stor: 'x' })).rejects.toThrow('did you mean `store`?');
});
