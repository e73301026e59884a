import { verifyLedger } from '@poly-lang/api';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { contentsOf } from '../../tools/formats/contents.ts';
import { postgresProgram } from '../../tools/postgres.ts';
import { run } from '../../tools/programs.ts';
import { poly, withOwnConfiguration } from '../admission/projects.ts';
import { eventually, loaded, settled } from '../run/shop.ts';
import { onPostgres } from '../run/stores.ts';
import { PASSPHRASE, RELEASES, thawed } from './fixtures.ts';

const TABLES = {
  sqlite: "SELECT name FROM sqlite_master WHERE type = 'table'",
  postgres: "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'",
};

withOwnConfiguration();
afterEach(() => vi.useRealTimers());

async function expectRowsInEveryTable(dir, store, dialect) {
  const database = await openDatabase(dir, store);
  const empty = [];
  const tables = await database.reader.all(TABLES[dialect]);
  for (const { name } of tables)
    if ((await database.reader.all(`SELECT 1 FROM ${name} LIMIT 1`)).length === 0) empty.push(name);
  await database.close();
  expect(tables).toContainEqual({ name: 'poly_events' });
  expect(empty, 'tables with no row').toEqual([]);
}

async function expectToHoldWhatWasRecorded(dir, store, recorded) {
  const rt = await loaded(dir, { dev: false, store, worker: false });
  expect(await contentsOf(rt, recorded.bodies)).toMatchObject(recorded.contents);
  const [before, last] = recorded.cursors;
  expect((await rt.events({ after: before.cursor, follow: false }).next()).value).toMatchObject(last);
  await rt.close();
}

async function expectToGoOn(dir, places, { bodies: [to], tower, first }, unfiled) {
  const rt = await loaded(dir, { dev: false, ...places });
  const paid = [];
  rt.handle('bank.pay', ({ order }) => void paid.push(order));
  const [waiting] = await rt.inbox();
  await (await rt.withKey({ key: 'alice', passphrase: PASSPHRASE })).approve(waiting);
  await settled(rt);
  expect(paid.sort(), 'the open intent and the approved one').toEqual(['open', 'waiting']);
  expect((await rt.get(tower.bell)).state, 'the timer').toMatchObject({ rung: true });
  expect((await rt.get(tower.tally)).state, 'the message').toEqual({ count: 1 });
  expect(await rt.dispatch(first.id, 'Ask', first.request, { actionId: 'first' })).toMatchObject(first.result);

  async function fateOf(key, order, amount, by = rt) {
    const { id, seq } = await by.dispatch({ machine: 'shop.Desk', key, create: true }, 'Ask', { order, amount, to });
    await rt.waitFor(id, ({ phase }) => phase !== 'Paying');
    const { intents } = (await rt.ledger(id)).find((event) => event.type === 'step' && event.seq === seq);
    const { outcome, history } = await rt.why(intents[0].id);
    return history.find(({ type }) => type === 'denied')?.reason ?? outcome;
  }
  const [helper, junior] = ['helper', 'junior'].map((name) => rt.asAgent(name));
  expect(await fateOf('a', 'approved', 1), 'a claim').toBe('duplicate');
  expect(await fateOf('b', 'forgotten', 1), 'a claim that a person filled in').toBe('duplicate');
  expect(await fateOf('approved', 'c', 401), 'a budget, of which 600 is spent').toBe('over-budget:refunds');
  expect(await fateOf('d', 'd', 77), 'a monitor').toContain('spaced');
  expect(await fateOf('e', 'e', 51, helper), "a mandate's ceiling").toBe('outside-mandate');
  expect(await fateOf('f', 'f', 50, helper), 'a mandate and a grant').toBe('ok');
  expect(await fateOf('g', 'g', 1, junior), 'a mandate that was withdrawn').toBe('no-mandate');
  await rt.file(unfiled);
  expect(await fateOf('h', 'h', 1, junior), 'a record that was signed then, and filed now').toBe('ok');
  const advice = (await rt.ledger({ machine: 'shop.Desk', key: 'approved' })).findLast(({ type }) => type === 'advice');
  expect(advice.advice, 'a judged rule').toMatchObject([{ finding: 'broken' }]);

  const triage = { machine: 'shop.Triage', key: 'judged' };
  await rt.dispatch(triage, 'Look', { size: 1 });
  await eventually(async () => (await rt.get(triage)).state).toEqual({ risk: 'Low', asking: false });
  const older = await rt.dispatch({ machine: 'shop.Tally', key: 'on the first build' }, 'Add');
  expect(older, 'an instance on a build that only the store has').toMatchObject({ state: { count: 1 } });
  await rt.close();
}

async function expectToOpenWhole({ at, json }, dialect, store) {
  const [dir, recorded] = [at('project'), json(dialect, 'recorded.json')];
  const places = { store, anchor: at(dialect, 'anchor') };
  const clean = { verdict: 'CLEAN', findings: [] };
  await expectToHoldWhatWasRecorded(dir, store, recorded);
  expect(await verifyLedger(dir, places)).toMatchObject(clean);
  await expectToGoOn(dir, places, recorded, json(dialect, 'mandate.json'));
  expect(await verifyLedger(dir, places)).toMatchObject(clean);
}

function expectTheSameExport({ at, text }, dialect, store) {
  const linesIn = (jsonl) => jsonl.trim().split('\n').map(JSON.parse);
  const { stdout } = poly(['ledger', 'export', '--store', store], { cwd: at('project') });
  expect(linesIn(stdout).slice(1)).toMatchObject(linesIn(text(dialect, 'ledger.jsonl')).slice(1));
}

describe.each(RELEASES)('the store of %s', (release) => {
  describe('on SQLite', () => {
    it('has a row in every table, and gives the export that it gave', async () => {
      const files = thawed(release);
      await expectRowsInEveryTable(files.at('project'), files.at('sqlite/store.db'), 'sqlite');
      expectTheSameExport(files, 'sqlite', files.at('sqlite/store.db'));
    });

    // One clock is before the store was made, and one long after.
    it.each([2001, 2099])('opens whole, and goes on, in the year %i', async (year) => {
      vi.useFakeTimers({ toFake: ['Date'], now: Date.UTC(year, 0), shouldAdvanceTime: true });
      const files = thawed(release);
      await expectToOpenWhole(files, 'sqlite', files.at('sqlite/store.db'));
    });

    it('is held to its anchor', async () => {
      const { at } = thawed(release);
      const places = { store: at('sqlite/store.db'), anchor: at('sqlite/anchor') };
      const database = await openDatabase(at('project'), places.store);
      await database.transaction('exclusive', (session) => session.run('DELETE FROM poly_workers'));
      await database.close();
      const rt = await loaded(at('project'), { dev: false, ...places });
      expect((await rt.status()).hold).toContain('irreversible attempts');
    });
  });

  onPostgres('restored from a dump', (server) => {
    it('opens whole, and goes on', async () => {
      const [files, store] = [thawed(release), server().createDatabase()];
      run(postgresProgram('psql'), ['-X', '-v', 'ON_ERROR_STOP=1', '-f', files.at('postgres/store.sql'), store]);
      await expectRowsInEveryTable(files.at('project'), store, 'postgres');
      expectTheSameExport(files, 'postgres', store);
      await expectToOpenWhole(files, 'postgres', store);
    });
  });
});
