import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { accept, admit, load } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { edit, poly, project, STOCK, startAsAlice, withOwnConfiguration } from './projects.ts';

withOwnConfiguration();

/** Alice's build has run, and has left an instance in the store. */
async function inUse() {
  const root = project(STOCK.replace('class reversible', '$& once per order'));
  await startAsAlice();
  await admit(root);
  const rt = await load(root, { worker: false });
  const { id } = await rt.create('shop.Stock');
  await rt.close();
  return { root, id };
}

it("a development key does not change the `once per` that a person's builds follow", async () => {
  const { root } = await inUse();
  edit(root, 'main.poly', ' once per order', '');
  await accept(root, { dev: true, ids: ['once-per:orders.ship'], reason: 'trying it out' });
  expect(await admit(root, { dev: true })).toMatchObject({ admitted: true });
  await expect(load(root, { dev: true, worker: false })).rejects.toThrow('a development key cannot change that');
});

it("a development key's certificate does not take the place of a person's in the store", async () => {
  const { root, id } = await inUse();
  rmSync(join(root, 'poly.cert'));
  await admit(root, { dev: true });
  await (await load(root, { dev: true, worker: false })).close();

  edit(root, 'main.poly', 'UNUSED = 1', 'UNUSED = 2');
  await admit(root);
  const rt = await load(root, { worker: false });
  await expect(rt.dispatch(id, 'Take').finally(() => rt.close())).resolves.toMatchObject({ stepKind: 'accepted' });
});

it('a look from a newer checkout leaves the store as it was', async () => {
  const { root, id } = await inUse();
  edit(root, 'main.poly', 'UNUSED = 1', 'UNUSED = 2');
  await admit(root, { dev: true });
  const bytes = () => readFileSync(join(root, '.poly/store.db'));
  const before = bytes();
  for (const args of [['ls'], ['ls', '--attention'], ['show', id], ['grant', '--list']]) {
    expect(await poly([...args, '--dev'], { cwd: root })).toMatchObject({ stderr: '', status: 0 });
    expect(bytes().equals(before), args.join(' ')).toBe(true);
  }
  await (await load(root, { dev: true, worker: false })).close();
  expect(bytes().equals(before)).toBe(false);
});

it('a process that only takes calls is told of a mistyped environment, and may be loaded by URL', async () => {
  const { root } = await inUse();
  await expect(load(pathToFileURL(root), { worker: false, environment: 'stagin' })).rejects.toThrow(
    'poly.json has no environment "stagin"',
  );
});
