import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { refusal, succeed } from '../processes.ts';
import { withServer } from '../workshop.ts';

export function freshClone(shop) {
  it('says what to run when `nix build` comes first', () => {
    expect(shop.beforeFetching).toMatch(/\S+ is not fetched yet\. Run: npm run nix/);
  });

  it('builds with plain Nix after a garbage collection, and asks no cache', async () => {
    await shop.nix('store', 'gc');
    const requests = await withServer(
      () => undefined,
      (url) => shop.nix('build', '--no-link', '--substituters', url),
    );
    expect(requests).toEqual([]);
  });

  it('runs with `nix run` where there is no network', async () => {
    const command = ['nix', 'run', '--option', 'build-users-group', '', '.', '--', 'check', 'seeds/refund'];
    const { stdout } = await succeed('unshare', ['--map-root-user', '--net', ...command], shop.options);
    expect(stdout).toContain('CLEAN');
  });

  it('checks the seed with ./result/bin/poly, and fetches nothing twice', async () => {
    const { stderr } = await shop.npmRun('nix');
    expect(stderr).not.toContain('Fetching');
    const { stdout } = await succeed('./result/bin/poly', ['check', 'seeds/refund'], { cwd: shop.clone });
    expect(stdout).toContain('CLEAN');
  });

  it.each([
    ['nix', [], /needs nix, which is not on PATH.*apt-get install nix-bin/],
    ['micromamba', ['nix', 'nix-store'], /needs micromamba, which is not on PATH\. Install/],
  ])('says how to get %s when it is missing', async (missing, present, message) => {
    const PATH = join(shop.folder, `without-${missing}`);
    mkdirSync(PATH);
    for (const program of ['git', ...present]) {
      const { stdout } = await succeed('sh', ['-c', `command -v ${program}`]);
      symlinkSync(stdout.trim(), join(PATH, program));
    }
    const args = ['tools/run.js', 'nix', '--store', join(shop.folder, 'empty-store')];
    expect(await refusal(process.execPath, args, { cwd: shop.clone, env: { PATH } })).toMatch(message);
  });

  it('says which systems are pinned on one that is not', async () => {
    const edits = { 'pins/toolchain.json': (text) => text.replace('x86_64-linux', 'riscv64-linux') };
    const output = await shop.withEdits(edits, () => shop.npmRefusal('nix'));
    expect(output).toMatch(/pinned for riscv64-linux only, and this is x86_64-linux\. Use `npm ci`/);
  });

  it.each([
    ['nix', ['--exprot'], /Unknown option '--exprot'\s+Usage: npm run nix/],
    ['nix', ['--from', 'docs'], /docs holds no exported inputs/],
    ['nix', ['--export', 'docs'], /docs holds other files/],
    ['release', ['docs'], /Unexpected argument 'docs'/],
    ['release', ['--verify', 'docs'], /docs holds no release/],
  ])('refuses `npm run %s -- %j`', async (script, args, message) => {
    expect(await shop.npmRefusal(script, '--store', shop.store, ...args)).toMatch(message);
  });
}
