import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { serving, stampsOf } from '../../../../test/release/packages.ts';
import { filesUnder, writeFile } from '../../../files.ts';
import { INSTALLED_AT } from '../../../sandbox/plan.ts';
import { refusal, succeed } from '../processes.ts';

export function programs(shop) {
  const options = {};
  const nix = (...args) => succeed('nix', args, options);
  const git = (...args) => succeed('git', args, options);

  beforeAll(async () => {
    const home = join(shop.folder, 'operator');
    const env = { XDG_CONFIG_HOME: join(home, 'config'), XDG_STATE_HOME: join(home, 'state'), POLY_PASSPHRASE: 'test' };
    Object.assign(options, { cwd: join(shop.folder, 'billing'), env: { ...shop.options.env, ...env } });
    for (const file of ['billing.poly', 'poly.json'])
      writeFile(join(options.cwd, file), readFileSync(join(shop.clone, 'seeds/billing', file)));
    const poly = join(await shop.built('poly'), INSTALLED_AT, 'dist/poly.js');
    for (const words of ['init --name alice', 'admit', 'keys export keyrings.json'])
      await succeed(process.execPath, [poly, ...words.split(' ')], options);

    await git('init', '--quiet');
    // Nix 2.8 looks for a template in /nix/store, and `nix shell` puts this store there.
    const url = `git+file://${shop.clone}`;
    await nix('shell', `${url}#nodejs`, '--command', 'nix', 'flake', 'init', '--template', url);
    const flake = join(options.cwd, 'flake.nix');
    writeFile(flake, readFileSync(flake, 'utf8').replace('/path/to/poly', shop.clone));
    await git('add', '--all');
  });

  it('is built from the template on the Poly that is there, rebuilt identically, and run from its store path', async () => {
    const { stdout, stderr } = await nix('build', '--no-link', '--json');
    expect(stderr.match(/^building '.*/gm)).toEqual([expect.stringContaining('-billing.drv')]);
    expect((await nix('build', '--no-link', '--rebuild')).stderr).toContain('checking outputs of');
    const path = JSON.parse(stdout)[0].outputs.out;
    const onDisk = join(shop.store, path);
    expect(filesUnder(onDisk).filter((file) => !file.startsWith('share/billing/build/'))).toEqual([
      'bin/billing',
      ...['share/billing/billing.poly', 'share/billing/poly.cert', 'share/billing/poly.json'],
    ]);

    const before = stampsOf(onDisk);
    const env = { ...process.env, ...options.env, POLY_STORE: '', POLY_ANCHOR: '', PAYMENTS_KEY: 'sk_test_unused' };
    const server = await serving('nix', ['run', '.', '--', '--port', '0'], { ...options, env });
    expect(server).toMatchObject({
      event: 'listening',
      store: join(env.XDG_STATE_HOME, 'poly', server.project, 'store.db'),
    });
    await nix('run', '.', '--', 'create', 'Subscription/sub_1');
    expect(await server.stop()).toBe(0);
    expect((await nix('run', '.', '--', 'ledger', 'verify')).stdout).toContain('1 instance');
    expect(stampsOf(onDisk)).toEqual(before);
  });

  it('fails to build once a file is not the admitted one, or git does not track the keyrings', async () => {
    for (const file of ['poly.json', 'billing.poly']) appendFileSync(join(options.cwd, file), '// Later.\n');
    const build = () => refusal('nix', ['build', '--no-link'], options);
    expect(await build()).toMatch(
      /billing cannot be packaged:\s+> +billing\.poly is not the file that was admitted\.\s+> +poly\.json is not the file/,
    );
    await git('rm', '--quiet', '--cached', 'keyrings.json');
    expect(await build()).toContain('There is no keyrings.json. Write it with `poly keys export`');
  });
}
