import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeFile } from '../../../files.ts';
import { SYSTEM } from '../../../nix/flake.ts';

export function sandbox(shop) {
  /** Has a real step of the build try to read each path, and returns what happened to each. */
  async function readsInBuild(paths, ...nixOptions) {
    const spy = `
      import { readFileSync as spyRead, writeFileSync as spyWrite } from 'node:fs';
      const outcome = (path) => { try { spyRead(path); return 'read'; } catch (error) { return error.code; } };
      spyWrite(out + '/reads.json', JSON.stringify(${JSON.stringify(paths)}.map(outcome)));
      // ${nixOptions.join(' ')}`;
    return shop.withEdits({ 'tools/sandbox/package.ts': (text) => text + spy }, async () => {
      const { stdout } = await shop.nix('build', '--no-link', '--json', '.#poly-core', ...nixOptions);
      return JSON.parse(readFileSync(join(shop.store, JSON.parse(stdout)[0].outputs.out, 'reads.json'), 'utf8'));
    });
  }

  it("hides the host's files, the checkout and the host's Node", async () => {
    const file = join(shop.folder, 'host.txt');
    writeFile(file, 'on the host');
    const paths = [file, join(shop.clone, 'package.json'), process.execPath];
    expect(await readsInBuild(paths)).toEqual(['ENOENT', 'ENOENT', 'ENOENT']);
    // The same step does read them once they are let in, so it is the sandbox that hid them.
    expect(await readsInBuild(paths, '--extra-sandbox-paths', paths.join(' '))).toEqual(['read', 'read', 'read']);
  });

  it('is probed, and a build that sees the host is refused', async () => {
    const probe = `.#legacyPackages.${SYSTEM}.sandbox-probe`;
    await shop.nix('build', '--no-link', probe);
    const output = await shop.nixRefusal('build', '--no-link', '--rebuild', probe, '--extra-sandbox-paths', '/usr');
    expect(output).toContain('Builds are not sandboxed: this one sees /usr.');
  });
}
