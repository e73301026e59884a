import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeReleaseRecord } from '../packages/poly-pins/src/index.ts';
import { editJson, named, scratch, write } from '../packages/poly-pins/test/fixtures.ts';
import { describeWith } from '../tools/test/outside-programs.ts';
import { withRegistry } from './vendor-registry.ts';

const verify = (...args) =>
  spawnSync(process.execPath, ['dist/poly.js', 'pins', 'verify', ...args], { encoding: 'utf8' });

it("this checkout's build, engines and standard library are as pinned", () => {
  const { status, stdout } = verify('release', 'engines', 'tools', 'stdlib');
  expect(stdout).toMatch(/\nCLEAN: release, engines, tools, stdlib\.\n$/);
  expect(stdout).toMatch(/^tools +CLEAN +rule-miner and flow-miner; 2 profiles; /m);
  expect([status, verify('engine').status]).toEqual([0, 64]);
});

describeWith(['npm', 'sh'], 'with the real npm', () => {
  it('what npm installed here is what the lockfile pins', () => {
    expect(JSON.parse(verify('lockfile', '--json').stdout).parts).toMatchObject([{ verdict: 'CLEAN', problems: [] }]);
  });

  it('Poly verifies itself once npm has packed and installed it, and finds a changed byte', async () => {
    const [source, app, run] = [scratch(), scratch(), await withRegistry([])];
    for (const path of [
      'package.json',
      'package-lock.json',
      'LICENSE',
      'dist',
      'pins',
      'vendor',
      'packages/poly-pins/package.json',
    ]) {
      cpSync(path, join(source, path), { recursive: true });
    }
    editJson(source, 'package.json', (manifest) =>
      Object.assign(manifest, { scripts: undefined, workspaces: undefined }),
    );
    for (const name of ['.gitignore', '.npmrc', 'a.orig', '.DS_Store', 'kept']) write(source, `seeds/one/${name}`, '');
    writeReleaseRecord(source);
    write(app, 'package.json', {});
    expect(await run(app, 'sh', '-c', 'umask 077 && npm install --install-links "$0"', source)).toMatchObject({
      status: 0,
    });

    const installed = (...args) => run(app, join(app, 'node_modules/.bin/poly'), 'pins', 'verify', '--json', ...args);
    const { status, stdout } = await installed();
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: 'CLEAN',
      copy: 'release',
      notChecked: ['toolchain', 'lockfile'],
    });
    expect([status, (await installed('--all')).status]).toEqual([0, 2]);
    const changed = ['dist/check-command.bytecode', 'dist/index.js'];
    for (const path of changed) appendFileSync(join(app, 'node_modules/@poly-lang/poly', path), ' ');
    const after = await installed();
    expect([after.status, ...named(JSON.parse(after.stdout).parts)]).toEqual([
      1,
      ...changed.map((path) => `changed ${path}`),
    ]);
  });
});
