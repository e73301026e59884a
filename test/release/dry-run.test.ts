import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { accept } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { edit } from '../admission/projects.ts';
import { projectOn, SHOP } from '../run/ledger-projects.ts';
import { onBothStores } from '../run/stores.ts';
import { contentsOf } from './packages.ts';

onBothStores('a dry run of a build with another `once per`', ({ newStore }) => {
  async function changed() {
    const project = await projectOn(await newStore(), { 'shop.poly': SHOP }, ['pay.charge']);
    await project.running((rt) => rt.create('shop.Order'));
    edit(project.dir, 'shop.poly', 'once per order', 'once per order, cents');
    return { project, contents: () => contentsOf(project.options.store) };
  }

  it("leaves every row as it was, where the upgrade changes the store's builds and rules", async () => {
    const { project, contents } = await changed();
    await accept(project.dir, { dev: true, ids: ['once-per:pay.charge'], reason: 'instalments' });
    await project.admit();
    const before = await contents();
    const { json: foreseen } = await project.command('upgrade', '--dry-run');
    expect(foreseen.moved).toHaveLength(1);
    expect(await contents()).toEqual(before);

    expect((await project.command('upgrade')).json).toEqual({ ...foreseen, dryRun: false });
    const after = await contents();
    for (const table of ['poly_store', 'poly_builds']) expect(after[table]).not.toEqual(before[table]);
  });

  it('is refused as the upgrade is, if nobody accepted the change', async () => {
    const { project } = await changed();
    for (const old of ['build', 'poly.cert']) rmSync(join(project.dir, old), { recursive: true });
    await project.admit();
    for (const flags of [['--dry-run'], []])
      await expect(project.command('upgrade', ...flags)).rejects.toThrow('A person must accept that change');
  });
});
