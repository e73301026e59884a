import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { checksumsOf, copy, filesUnder, writeFile } from '../../../files.ts';
import { storeIn } from '../../../nix/store.ts';
import { pack } from '../../../release/pack.ts';
import { succeed } from '../processes.ts';
import { cloneInto } from '../workshop.ts';
import { TARBALL } from './release-files.ts';

const NOBODY = 65534;

/** The last two are slow, as is a rebuild in another store. */
const REBUILT = ['nodejs', 'poly-core', 'poly', ...(process.env.POLY_SOAK ? ['portable', 'release'] : [])];

export function rebuilds(shop) {
  it.each(REBUILT)('of %s in the same store is identical', async (output) => {
    await shop.built(output);
    const { stderr } = await shop.nix('build', '--no-link', '--rebuild', `.#${output}`);
    expect(stderr).toContain('checking outputs of');
  });

  it.runIf(process.env.POLY_SOAK)(
    'from the exported inputs is identical, with no network, no cache and no root',
    async () => {
      const home = join(shop.folder, 'home');
      const cwd = join(home, 'my poly é');
      await cloneInto(cwd, shop.clone);
      const isRoot = process.getuid() === 0;
      if (isRoot) await succeed('chown', ['-R', `${NOBODY}:${NOBODY}`, home]);
      const user = isRoot ? { uid: NOBODY, gid: NOBODY } : {};
      const env = {
        HOME: home,
        XDG_DATA_HOME: '',
        npm_config_cache: join(home, 'cache'),
        npm_config_userconfig: join(home, 'npmrc'),
      };
      // Another user is left to find out that the system's store is closed to them.
      const store = isRoot ? [] : ['--store', join(home, 'store')];
      const command = ['npm', 'run', 'release', '--', '--from', shop.exported, ...store];
      await succeed('unshare', ['--map-current-user', '--net', ...command], { cwd, env, ...user });
      expect(checksumsOf(join(cwd, 'release'))).toBe(checksumsOf(await shop.built('release')));
    },
  );

  it('needs only Nix, given the exported inputs', async () => {
    const options = { cwd: shop.clone, env: storeIn(join(shop.folder, 'store-by-hand')).env };
    const tarballs = filesUnder(join(shop.exported, 'npm')).map((name) => join(shop.exported, 'npm', name));
    await succeed(
      'nix-store',
      ['--add-fixed', '--recursive', 'sha256', join(shop.exported, 'poly-toolchain')],
      options,
    );
    await succeed('nix-store', ['--add-fixed', 'sha512', ...tarballs], options);
    const { stderr } = await succeed('nix', ['build', '--no-link', '.#poly-core'], options);
    expect(stderr).toMatch(/building '\S+-poly-core\.drv'/);
  });

  it.runIf(process.env.POLY_SOAK)('by --verify names the file that was changed inside an archive', async () => {
    const forged = join(shop.folder, 'forged');
    const contents = join(shop.folder, 'forged-contents');
    copy(await shop.built('release'), forged);
    mkdirSync(contents);
    await succeed('tar', ['-xzf', join(forged, TARBALL)], { cwd: contents });
    writeFile(join(contents, 'package/dist/index.js'), 'export {};\n');
    pack(join(contents, 'package'), 'package', join(forged, TARBALL));

    const output = await shop.npmRefusal('release', '--store', shop.store, '--verify', forged);
    expect(output).toContain('DIFFERENT');
    expect(output.match(/^ {2}\S+\.t.*$/gm)).toEqual([`  ${TARBALL}: package/dist/index.js differs in content`]);
  });
}
