import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readJson } from '../../../files.ts';
import { SYSTEM } from '../../../nix/flake.ts';

export function flakeOutputs(shop) {
  it('has no inputs', async () => {
    const { stdout } = await shop.nix('flake', 'metadata', '--json');
    expect(JSON.parse(stdout).locks.nodes).toEqual({ root: {} });
  });

  it('has a dev shell with the pinned Node and its npm', async () => {
    const { packages } = readJson(join(shop.clone, 'pins/toolchain.json')).systems[SYSTEM];
    const npm = readJson(join(shop.exported, 'poly-toolchain/lib/node_modules/npm/package.json'));
    const { stdout } = await shop.npmRun(
      'nix',
      'develop',
      '--command',
      'bash',
      '-c',
      'node --version && npm --version',
    );
    const afterBanner = stdout.split('\n\n').at(-1);
    expect(afterBanner).toBe(`v${packages.find(({ name }) => name === 'nodejs').version}\n${npm.version}\n`);
  });

  it('passes `nix flake check`, which names the suites that it leaves out', async () => {
    // All of them take as long again as the rest of this run, so that is left to the soak.
    const some = 'poly-lower/ test/vendor-engines test/new/benchmark test/mine/command build/nix.test';
    const edits = { 'package.json': (text) => text.replace('vitest run', `vitest run ${some}`) };
    const { stderr } = await shop.withEdits(edits, () => shop.nix('flake', 'check', '--print-build-logs'));
    expect(stderr).toMatch(/poly-test> +Tests +\d+ passed/);
    expect(stderr).toContain('SKIPPED: "the Nix build and the release" needs nix');
  });

  it('fails `nix flake check` on lint, on a type error and on a failing test', async () => {
    const edits = {
      'tools/broken.ts': () => "export const loose: any = 1;\nexport const count: number = 'one';\n",
      'test/broken.test.ts': () =>
        "import { expect, it } from 'vitest';\n\nit('is broken', () => expect(1).toBe(2));\n",
      'package.json': (text) => text.replace('vitest run', 'vitest run test/broken.test.ts'),
    };
    const output = await shop.withEdits(edits, () =>
      shop.nixRefusal('flake', 'check', '--keep-going', '--print-build-logs'),
    );
    expect(output).toMatch(/poly-lint> tools\/broken.ts.*noExplicitAny/);
    expect(output).toMatch(/poly-types> tools\/broken.ts.*TS2322/);
    expect(output).toMatch(/poly-test> .*expected 1 to be 2/);
    for (const check of ['lint', 'types', 'test']) expect(output).toMatch(new RegExp(`poly-${check}.drv' failed`));
  });
}
