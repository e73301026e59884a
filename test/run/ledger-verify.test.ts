import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { canonicalJson } from '@poly-lang/core';
import { digestOf, sha256 } from '@poly-lang/trust';
import { describe, expect, it } from 'vitest';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { merkleRoot } from '../../packages/poly-run/src/ledger/roots.ts';
import { keyFromText, newKeyText, signed } from '../../packages/poly-run/src/restore/runtime-key.ts';
import { folderWith } from '../cli.ts';
import { changeRow, paidOrder, projectOn, rewriteChain, SHOP, until } from './ledger-projects.ts';
import { onBothStores } from './stores.ts';

/** Two runs, so two roots at least. The order's events: created, Pay, allowed, attempt, answer, completed, Charged, Pay, Pay. */
async function shopOn(store) {
  const project = await projectOn(store, { 'shop.poly': SHOP }, ['pay.charge']);
  const [id] = await project.running(async (rt) => {
    rt.handle('pay.charge', () => ({}));
    return Promise.all([paidOrder(rt, 'A'), paidOrder(rt, 'B')]);
  });
  await project.running(async (rt) => {
    for (const cents of [1, 2]) await rt.dispatch(id, 'Pay', { order: 'A', cents });
  });
  return { project, id };
}

const TABLES = [
  'store',
  'events',
  'roots',
  'unsealed',
  'instances',
  'intents',
  'timers',
  'messages',
  'actions',
  'claims',
  'records',
  'builds',
];

/** One store serves many edits, each undone after it is verified. */
async function afterEdit(project, edit, options) {
  const saved = await project.editing(async (session) => {
    const tables = [];
    for (const table of TABLES) tables.push([table, await session.all(`SELECT * FROM poly_${table}`)]);
    await edit(session);
    return tables;
  });
  const report = await project.verify(options);
  await project.editing(async (session) => {
    for (const [table, rows] of saved) {
      await session.run(`DELETE FROM poly_${table}`);
      for (const cells of rows.map(Object.values))
        await session.run(`INSERT INTO poly_${table} VALUES (${cells.map((_, at) => `$${at + 1}`)})`, cells);
    }
  });
  return report;
}

async function addRoot(session, heads, last) {
  const statement = {
    project: 'shop',
    number: (last?.number ?? 0) + 1,
    prev: last?.hash ?? null,
    at: 1,
    merkle: merkleRoot(heads),
  };
  const body = canonicalJson(signed(keyFromText(newKeyText()), 'root', statement));
  await session.run('INSERT INTO poly_roots VALUES ($1, $2, $3, $4)', [
    statement.number,
    sha256(body),
    body,
    JSON.stringify(heads),
  ]);
}

async function headsOf(session) {
  const rows = (await session.all('SELECT body FROM poly_instances ORDER BY id')).map(({ body }) => JSON.parse(body));
  return rows.map(({ id, position, head }) => [id, position, head]);
}

async function signAnew(session) {
  await session.run('DELETE FROM poly_roots');
  await addRoot(session, await headsOf(session));
}

async function changeRules(session, change) {
  const rules = JSON.parse((await session.all('SELECT rules FROM poly_store'))[0].rules);
  await session.run('UPDATE poly_store SET rules = $1', [JSON.stringify({ ...rules, ...change(rules) })]);
}

const at = (position, changes) => (events) => events.with(position - 1, { ...events[position - 1], ...changes });
const sql =
  (...statements) =>
  async (session, id) => {
    for (const statement of statements) await session.run(statement.replaceAll('ID', `'${id}'`));
  };
const carefully = (edit) => (session, id) => rewriteChain(session, id, edit);
const EVENT = 'WHERE instance = ID AND position';
const HARMLESS = at(8, { data: { order: 'A', cents: 7 } });

const EDITS_OF_AN_INSTANCE = [
  [
    'an edited event',
    sql(`UPDATE poly_events SET body = replace(body, '4200', '42') ${EVENT} = 2`),
    { kind: 'edited', position: 2 },
  ],
  [
    'an event that is not JSON',
    sql(`UPDATE poly_events SET body = '{', hash = '${sha256('{')}' ${EVENT} = 2`),
    { kind: 'edited', position: 2 },
  ],
  ['an event of no form', carefully(at(2, { origin: null })), { kind: 'edited', position: 2 }],
  ['a dropped event', sql(`DELETE FROM poly_events ${EVENT} = 4`), { kind: 'dropped', message: 'event 4 is gone' }],
  [
    'reordered events',
    sql(
      ...[
        [8, 99],
        [9, 8],
        [99, 9],
      ].map(([from, to]) => `UPDATE poly_events SET position = ${to} ${EVENT} = ${from}`),
    ),
    { kind: 'reordered', position: 8 },
  ],
  ['a truncated chain', sql(`DELETE FROM poly_events ${EVENT} > 7`), { kind: 'truncated', position: 7 }],
  [
    'a removed instance',
    sql('DELETE FROM poly_events WHERE instance = ID', 'DELETE FROM poly_instances WHERE id = ID'),
    { kind: 'removed' },
  ],
  [
    'a rehashed edit that replays',
    carefully(HARMLESS),
    { kind: 'edited', message: expect.stringContaining('from 8 to 9') },
  ],
  [
    'a rehashed edit under a later root',
    carefully(at(1, { cause: { kind: 'person', name: 'x' } })),
    { kind: 'edited' },
  ],
  ['a rehashed truncation', carefully((events) => events.slice(0, 7)), { kind: 'truncated', position: 7 }],
  ['a rehashed drop', carefully((events) => at(8, { seq: 3 })(events.toSpliced(7, 1))), { kind: 'truncated' }],
  [
    'a rehashed reordering',
    carefully((all) => [...all.slice(0, 7), { ...all[8], seq: 3 }, { ...all[7], seq: 4 }]),
    { kind: 'edited' },
  ],
  ['an added event', carefully((events) => [...events, { ...events[8], seq: 5 }]), { kind: 'added', position: 10 }],
  [
    'an unchecked start',
    carefully((all) => at(1, { state: { ...all[0].state, phase: 'Paid' } })(all)),
    { kind: 'replay', position: 1 },
  ],
  [
    'another state',
    carefully((all) => at(2, { state: { ...all[1].state, owed: 1 } })(all)),
    { kind: 'replay', position: 2 },
  ],
  ['another reason', carefully(at(8, { rejectReason: 'poisoned' })), { kind: 'replay', position: 8 }],
  ['a hidden intent', carefully(at(2, { intents: [] })), { kind: 'replay', position: 2 }],
  [
    'another amount in an intent',
    carefully((all) => at(2, { intents: [{ ...all[1].intents[0], data: { order: 'A', cents: 1 } }] })(all)),
    { kind: 'replay', position: 2 },
  ],
  [
    'an attempt that was never allowed',
    carefully((events) => events.toSpliced(2, 1)),
    { kind: 'unlawful', position: 3 },
  ],
  ['a success without an answer', carefully((events) => events.toSpliced(4, 1)), { kind: 'unlawful', position: 5 }],
  ['a completion from a caller', carefully(at(7, { origin: { kind: 'dispatch' } })), { kind: 'unlawful', position: 7 }],
  ['an edited row', (session, id) => changeRow(session, 'instances', id, { marked: true }), { kind: 'row' }],
  ['an edited column', sql('UPDATE poly_instances SET terminal = 1 WHERE id = ID'), { kind: 'row' }],
  ['a removed row', sql('DELETE FROM poly_instances WHERE id = ID'), { kind: 'row', message: 'its row is gone' }],
  ['a removed timer', sql('DELETE FROM poly_timers WHERE instance = ID'), { kind: 'row' }],
  ['a forgotten actionId', sql('DELETE FROM poly_actions'), { kind: 'row' }],
  ['a forgotten claim', sql('DELETE FROM poly_claims'), { kind: 'row' }],
  [
    'a reopened intent',
    sql(`UPDATE poly_intents SET body = replace(body, '"completed"', '"allowed"') WHERE instance = ID`),
    { kind: 'row' },
  ],
  ['a planted intent', sql("INSERT INTO poly_intents VALUES ('x', 1, ID, 1, NULL, '{}')"), { kind: 'row' }],
  ['a planted message', sql("INSERT INTO poly_messages VALUES ('x', 1, ID, 1, ID, '{}')"), { kind: 'row' }],
];

const inTurn =
  (...edits) =>
  async (session, id) => {
    for (const edit of edits) await edit(session, id);
  };
const FORGERY = inTurn(carefully(HARMLESS), signAnew);
const reconciledByHand = (session) => changeRules(session, ({ epoch }) => ({ reconciled: [epoch], epoch: 'new' }));

const EDITS_OF_THE_STORE = [
  ['an edited root', sql(`UPDATE poly_roots SET body = replace(body, '"at":1', '"at":2') WHERE number = 1`), ['root']],
  ['edited heads', sql("UPDATE poly_roots SET heads = 'x' WHERE number = 1"), ['root']],
  ['a dropped first root', sql('DELETE FROM poly_roots WHERE number = 1'), ['root']],
  [
    'a truncation with its root dropped',
    inTurn(
      carefully((events) => events.slice(0, 7)),
      sql('DELETE FROM poly_roots WHERE number = (SELECT max(number) FROM poly_roots)'),
    ),
    ['anchor'],
  ],
  ["roots signed anew with the editor's key", FORGERY, ['anchor']],
  ['a reconciliation that is only in the rules', inTurn(FORGERY, reconciledByHand), ['record', 'anchor']],
  [
    'a reconciliation that nobody signed',
    inTurn(FORGERY, reconciledByHand, (session) => {
      const row = { id: digestOf({ payload: 'x' }), type: 'resolution', envelope: { payload: 'x' } };
      return session.run('INSERT INTO poly_records (id, version, body) VALUES ($1, 1, $2)', [
        row.id,
        JSON.stringify(row),
      ]);
    }),
    ['record', 'anchor'],
  ],
];

onBothStores('verifying a ledger', ({ newStore }) => {
  it('finds and names every edit, however carefully it is made', async () => {
    const { project, id } = await shopOn(await newStore());
    const clean = { verdict: 'CLEAN', findings: [], doubts: [], instances: 2, events: 16, replayed: 6, unsealed: 0 };
    expect(await project.verify()).toMatchObject(clean);
    for (const [name, edit, finding] of EDITS_OF_AN_INSTANCE) {
      const { verdict, findings } = await afterEdit(project, (session) => edit(session, id));
      expect.soft(verdict, name).toBe('FINDINGS');
      expect.soft(findings, name).toContainEqual(expect.objectContaining({ instance: id, ...finding }));
    }
    for (const [name, edit, kinds] of EDITS_OF_THE_STORE) {
      const { findings } = await afterEdit(project, (session) => edit(session, id));
      expect
        .soft(
          findings.map(({ kind }) => kind),
          name,
        )
        .toEqual(expect.arrayContaining(kinds));
    }
    expect(await project.verify()).toMatchObject(clean);
  });

  it('is not CLEAN about what it cannot rule out, and counts what is newer than the last root', async () => {
    const { project, id } = await shopOn(await newStore());
    const doubting = (text) => ({ verdict: 'INCONCLUSIVE', findings: [], doubts: [expect.stringContaining(text)] });
    const noAnchor = { anchor: folderWith({}) };
    expect(await afterEdit(project, (session) => FORGERY(session, id), noAnchor)).toMatchObject(doubting('No anchor'));
    const foreignRoot = async (session) =>
      addRoot(session, await headsOf(session), (await session.all('SELECT * FROM poly_roots ORDER BY number DESC'))[0]);
    expect(await afterEdit(project, foreignRoot)).toMatchObject(doubting('a key that no anchor here has'));
    expect(await afterEdit(project, (session) => session.run('DELETE FROM poly_builds'))).toMatchObject(
      doubting('not replayed'),
    );

    await project.running((rt) => rt.dispatch(id, 'Close'), { worker: false });
    expect(await project.verify()).toMatchObject({ verdict: 'CLEAN', events: 17, unsealed: 1 });
  });

  it('follows retries, refusals, duplicates and open intents', async () => {
    const project = await projectOn(await newStore(), { 'shop.poly': SHOP }, ['pay.charge']);
    await project.running(async (rt) => {
      rt.handle('pay.charge', ({ order }) => {
        if (order === 'lost') throw new Error('no reply');
        return {};
      });
      await paidOrder(rt, 'A');
      for (const order of ['lost', 'A']) {
        const { id } = await rt.create('shop.Order');
        await rt.dispatch(id, 'Pay', { order, cents: 5 });
        expect(await project.verify(), 'while the worker runs').toMatchObject({ verdict: 'CLEAN', findings: [] });
        await until(rt, id, { phase: 'Open' });
      }
    });
    await project.running(async (rt) =>
      rt.dispatch((await rt.create('shop.Order')).id, 'Pay', { order: 'open', cents: 5 }),
    );
    const bodies = await project.editing((session) => session.all('SELECT body FROM poly_intents'));
    expect(new Set(bodies.map(({ body }) => JSON.parse(body).outcome))).toEqual(
      new Set(['ok', 'exhausted', 'duplicate', null]),
    );
    expect(await project.verify()).toMatchObject({ verdict: 'CLEAN', findings: [], instances: 4 });
  });

  it('follows messages and timers between the instances of a configuration', async () => {
    const text = readFileSync('seeds/booking/booking.poly', 'utf8').replace('after 10m', 'after 1ms');
    const project = await projectOn(await newStore(), { 'booking.poly': text });
    const { seat, 'guests[1]': other } = await project.running(async (rt) => {
      const { instances } = await rt.deploy('bookings.last-seat');
      await rt.dispatch(instances['guests[0]'], 'Choose');
      await until(rt, instances['guests[0]'], { progress: 'Holding' });
      await until(rt, instances.seat, { status: 'Free' });
      return instances;
    });
    await project.running((rt) => rt.dispatch(other, 'Choose'), { worker: false });
    expect(await project.verify()).toMatchObject({ verdict: 'CLEAN', findings: [], replayed: 5 });
    const { findings } = await afterEdit(project, (session) => session.run('DELETE FROM poly_messages'));
    expect(findings).toMatchObject([
      { kind: 'row', instance: seat, message: expect.stringMatching(/message .* is gone/) },
    ]);
  });
});

describe('poly ledger verify', () => {
  const newStore = () => join(folderWith({}), 'store.db');

  it('replays a step that leaves its type as poisoned, and one that leaves its domain as marked', async () => {
    const text = `module shop
      service machine Meter {
        state { level: 0..9 = 0 }
        action Set(to: int check 0..2 disclosed)
        on Set(to) { level' = to }
      }`;
    const project = await projectOn(newStore(), { 'shop.poly': text });
    await project.running(async (rt) => {
      const { id } = await rt.create('shop.Meter');
      expect(await rt.dispatch(id, 'Set', { to: 50 })).toMatchObject({ rejectReason: 'poisoned' });
      await rt.dispatch(id, 'Set', { to: 7 });
      expect(await rt.get(id)).toMatchObject({ marked: true });
    });
    expect(await project.verify()).toMatchObject({ verdict: 'CLEAN', findings: [], replayed: 2 });
  });

  it('gives the exit codes of a check, and writes nothing', async () => {
    const { project, id } = await shopOn(newStore());
    const contents = () =>
      project.editing((session) =>
        Promise.all([...TABLES, 'clocks', 'workers'].map((table) => session.all(`SELECT * FROM poly_${table}`))),
      );
    const before = await contents();
    const clean = project.poly('ledger', 'verify');
    expect(clean).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/0 events are newer than the last root.\nCLEAN\n$/),
    });
    expect((await project.command('ledger', 'verify', '--anchor', folderWith({}))).status).toBe(2);
    expect(await contents()).toEqual(before);
    await project.editing((session) => rewriteChain(session, id, at(8, { rejectReason: '\x1b[2J' })));
    const { status, stdout } = await project.command('ledger', 'verify');
    expect(status).toBe(1);
    expect(stdout).toContain(`instance ${id}, event 8: for Pay the ledger says rejected (\\u001b[2J)`);
  });

  it('says what is wrong with a store that it cannot read', async () => {
    const { project } = await shopOn(newStore());
    await project.editing((session) => session.run('DROP TABLE poly_roots'));
    await expect(project.verify()).rejects.toThrow('it has lost poly_roots');
    await project.editing((session) => session.run("UPDATE poly_store SET rules = '{'"));
    await expect(project.verify()).rejects.toThrow('its rules cannot be read');
    await expect(project.verify({ store: join(project.dir, 'shop.poly') })).rejects.toThrow('Name a Poly store');
    await expect(project.verify({ store: newStore() })).rejects.toThrow('There is no store at');
  });

  it('passes a restored store once a person has reconciled it, and holds it to its new anchors', async () => {
    const { project, id } = await shopOn(newStore());
    const backup = newStore();
    await project.running(async (rt) =>
      rt.dispatch((await rt.create('shop.Order')).id, 'Pay', { order: 'C', cents: 5 }),
    );
    const database = await openDatabase(project.dir, project.options.store);
    await database.reader.run('VACUUM INTO $1', [backup]).finally(() => database.close());
    await project.running((rt) => rt.dispatch(id, 'Close'));
    project.options.store = backup;
    expect(await project.verify()).toMatchObject({ verdict: 'FINDINGS', findings: [{ kind: 'anchor' }] });

    expect(await project.command('reconcile', '--reason', 'restored')).toMatchObject({ status: 0 });
    expect(await project.verify()).toMatchObject({ verdict: 'INCONCLUSIVE', findings: [] });
    await project.running(() => {});
    expect(await project.verify()).toMatchObject({ verdict: 'CLEAN', findings: [], doubts: [], reconciliations: 1 });

    const again = (session) =>
      changeRules(session, ({ epoch, reconciled }) => ({ reconciled: [...reconciled, epoch], epoch: 'new' }));
    const { findings } = await afterEdit(project, (session) => inTurn(FORGERY, again)(session, id));
    expect(findings).toContainEqual(expect.objectContaining({ kind: 'anchor' }));
  });
});
