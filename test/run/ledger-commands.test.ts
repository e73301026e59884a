import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { canonicalJson } from '@poly-lang/core';
import { sha256 } from '@poly-lang/trust';
import { describe, expect, it } from 'vitest';
import { folderWith, poly } from '../cli.ts';
import { changeRow, paidOrder, projectOn, SHOP, until } from './ledger-projects.ts';
import { onBothStores } from './stores.ts';

async function shopOn(store, orders) {
  const project = await projectOn(store, { 'shop.poly': SHOP }, ['pay.charge']);
  const ids = await project.running(async (rt) => {
    rt.handle('pay.charge', () => ({}));
    const paid = await Promise.all(orders.map((order) => paidOrder(rt, order)));
    await rt.dispatch(paid[0], 'Pay', { order: 'again', cents: 1 });
    await Promise.all(paid.map((id) => rt.dispatch(id, 'Close')));
    return paid;
  });
  return { project, ids };
}

const linesOf = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

onBothStores('the ledger commands', ({ newStore, dialect }) => {
  it("show an instance's timeline, in which a caller's text stays text", async () => {
    const { project, ids } = await shopOn(await newStore(), ['A\x1b[2J\u202e']);
    const { stdout } = await project.command('ledger', 'show', ids[0].slice(0, 6));
    expect(stdout).toContain('Pay(cents: 4200, order: "A\\u001b[2J\\u202e") from the host program');
    expect(stdout).toMatch(
      /phase: "Open" → "Paying".*attempt 1.*completed ok.*after 30d.*was rejected: not-open.*cancels keep/s,
    );
    expect(stdout).not.toMatch(/[^\n -~→]/);
    const { json: page } = await project.command('ledger', 'show', '.', ids[0], '--after', '2', '--limit', '2');
    expect(page).toMatchObject({ instance: ids[0], events: [{ type: 'allowed' }, { type: 'attempt' }], next: 4 });
  });

  it('export events whose hashes can be checked elsewhere, and which are a log to mine', async () => {
    const { project, ids } = await shopOn(await newStore(), ['A', 'B\u2028', 'C']);
    const { stdout } = project.poly('ledger', 'export');
    const [header, ...lines] = linesOf(stdout);
    const [events, roots] = [lines.filter(({ event }) => event), lines.filter(({ root }) => root)];
    expect(header).toMatchObject({ ledger: 'poly', format: 1, project: 'shop' });
    expect(lines.at(-1)).toEqual({ end: { events: 25, roots: roots.length } });
    for (const { hash, event, root } of [...events, ...roots]) expect(sha256(canonicalJson(event ?? root))).toBe(hash);
    const heads = new Map(roots.flatMap((root) => root.heads.map(([id, , hash]) => [id, hash])));
    for (const id of ids) expect(heads.get(id)).toBe(events.findLast(({ event }) => event.instance === id).hash);

    const mined = poly(['mine', '-', '--against', 'shop.poly', '--json'], { cwd: project.dir, input: stdout });
    expect(JSON.parse(mined.stdout)).toMatchObject({ verdict: 'CLEAN', cases: 3, events: 9, activities: 3, notes: [] });
  });

  it('erase bodies for good, and the ledger still verifies', async () => {
    const store = await newStore();
    const project = await projectOn(store, { 'shop.poly': SHOP }, ['pay.charge']);
    const secret = 'my card is 4111 1111 1111 1111!!!'.repeat(1000);
    // By another process: closing the file in this one would drop the locks that SQLite holds on it.
    const search = `const [, folder, text] = process.argv;
      fs.readdirSync(folder).some((name) => fs.readFileSync(path.join(folder, name)).includes(text))`;
    const isOnDisk = () =>
      JSON.parse(spawnSync(process.execPath, ['-p', search, dirname(store), btoa(secret.slice(0, 33))]).stdout);
    const other = await project.running(async (rt) => {
      const { id } = await rt.create('shop.Order');
      const bodies = [await rt.put(secret, { owner: 'ann' }), await rt.put(secret.slice(0, 33), { owner: 'ann' })];
      const kept = await rt.put('kept', { owner: 'bob' });
      expect(await rt.dispatch(id, 'Note', { text: bodies[0] })).toMatchObject({ stepKind: 'accepted' });
      expect((await project.command('ledger', 'erase', '--owner', 'ann', '--dry-run')).stdout).toContain(
        'Would erase 2 bodies',
      );
      if (dialect === 'sqlite') expect(isOnDisk()).toBe(true);

      const { stdout } = project.poly('ledger', 'erase', '--owner', 'ann');
      expect(stdout).toMatch(
        dialect === 'sqlite' ? /^Erased 2 bodies.*Backups/s : /^Erased 2 bodies.*write-ahead log/s,
      );
      if (dialect === 'sqlite') expect(isOnDisk()).toBe(false);
      expect(await Promise.all(bodies.map(rt.read))).toEqual([undefined, undefined]);
      expect(await rt.dispatch(id, 'Note', { text: bodies[0] })).toMatchObject({ rejectReason: 'content-missing' });
      expect(await rt.dispatch(id, 'Note', { text: kept })).toMatchObject({ stepKind: 'accepted' });
      return kept;
    });
    expect(await project.verify()).toMatchObject({ verdict: 'CLEAN', findings: [], replayed: 3 });

    await project.editing(async (session) => {
      await session.run('DELETE FROM poly_bytes');
      await changeRow(session, 'bodies', other, { erasedAt: Date.now() + 1000 });
    });
    expect((await project.verify()).findings).toEqual([
      { kind: 'body', message: `the body ${other} is gone, and no person signed its erasure` },
    ]);
  });
});

describe('the ledger commands', () => {
  const newStore = () => join(folderWith({}), 'store.db');

  it('export a file that is mined with no flags, unless it is cut short', async () => {
    const { project } = await shopOn(
      newStore(),
      Array.from({ length: 60 }, (_, at) => `order ${at}`),
    );
    expect((await project.command('ledger', 'export', '--out', 'all.jsonl')).stdout).toMatch(/^Wrote 481 events/);
    await expect(project.command('ledger', 'export', '--out', 'all.jsonl')).rejects.toThrow('it exists');
    const result = JSON.parse(poly(['mine', 'all.jsonl', '--json'], { cwd: project.dir }).stdout);
    expect(result).toMatchObject({
      cases: 60,
      events: 180,
      columns: { case: 'instance', activity: 'action', time: 'at' },
    });
    expect(result.rules.length).toBeGreaterThan(0);
    const input = readFileSync(join(project.dir, 'all.jsonl'), 'utf8').split('\n').slice(0, 100).join('\n');
    expect(poly(['mine', '-'], { input }).stderr).toContain('cut short');
  });

  it('export or mine one machine of several', async () => {
    const project = await projectOn(newStore(), { 'booking.poly': readFileSync('seeds/booking/booking.poly') });
    await project.running(async (rt) => {
      const { instances } = await rt.deploy('bookings.last-seat');
      await rt.dispatch(instances['guests[0]'], 'Choose');
      await until(rt, instances['guests[0]'], { progress: 'Holding' });
    });
    expect((await project.command('ledger', 'export', '--machine', 'Seat', '--out', 'seats.jsonl')).json.events).toBe(
      2,
    );
    await project.command('ledger', 'export', '--out', 'all.jsonl');
    const mine = (...more) => poly(['mine', 'all.jsonl', '--against', 'booking.poly', ...more], { cwd: project.dir });
    expect(mine().stderr).toContain('Pick one with `--machine NAME`');
    expect(JSON.parse(mine('--machine', 'Guest', '--json').stdout)).toMatchObject({
      verdict: 'CLEAN',
      cases: 1,
      events: 2,
    });
  });

  it('refuse what they cannot do, and change nothing', async () => {
    const project = await projectOn(newStore(), { 'shop.poly': SHOP }, ['pay.charge']);
    const body = await project.running((rt) => rt.put('text'));
    for (const [args, name, message] of [
      [['show', 'nobody'], 'RuntimeError', 'There is no instance "nobody"'],
      [['export', '--machine', 'Nope', '--out', 'x.jsonl'], 'Failure', 'no instances of a machine `Nope`'],
      [['erase'], 'UsageError', 'Name the bodies'],
      [['erase', body, 'f'.repeat(64)], 'Failure', 'nothing was erased'],
      [['erase', '--owner', 'ann'], 'Failure', 'No body has the owner "ann"'],
    ])
      await expect(project.command('ledger', ...args)).rejects.toMatchObject({
        name,
        message: expect.stringContaining(message),
      });
    expect(existsSync(join(project.dir, 'x.jsonl'))).toBe(false);
    expect(await project.running((rt) => rt.read(body))).toBeDefined();
    expect((await project.command('ledger', 'erase', body)).stdout).toMatch(/^Erased 1 body/);
    expect((await project.command('ledger', 'erase', body)).stdout).toMatch(
      /^Erased 0 bodies. 1 body had been erased before/,
    );
  });
});
