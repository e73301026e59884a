import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, it } from 'vitest';
import { checksumsOf, copy, filesUnder, jsonText, writeFile } from '../../../files.ts';
import { INSTALLED_AT } from '../../../sandbox/plan.ts';
import { underThisNode } from '../bytecode.ts';
import { attempt, succeed } from '../processes.ts';
import { ROOT, withChangedByte } from '../workshop.ts';
import { TARBALL } from './release-files.ts';

const TSC = join(ROOT, 'node_modules/typescript/bin/tsc');
const STRICT = ['--strict', '--target', 'es2022', '--module', 'nodenext', '--types', ''];

const CALLER = `import { check } from '@poly-lang/poly';
const result = await check(['refund']);
const verdict: string = result.verdict;
console.log(verdict);
`;

const HOST = `import { admit, load } from '@poly-lang/poly';
await admit('plans', { dev: true });
const rt = await load('plans', { dev: true, anchor: 'anchor' });
const { id } = await rt.create('plans.Plan');
await rt.dispatch(id, 'Start', { price: 100 });
await rt.dispatch(id, 'Cancel', { daysLeft: 1 });
while ((await rt.get(id)).state.phase === 'Pricing') await new Promise((resume) => setTimeout(resume, 10));
console.log((await rt.get(id)).state.phase);
await rt.close();
`;

const PLANS = { 'billing.prorate': { handler: 'prorate.ts' }, 'payments.refund': { host: true } };

export function installs(shop) {
  describe.each([
    ['the tarball', async () => join(await shop.built('release'), TARBALL)],
    ['git', async () => `git+${pathToFileURL(shop.clone)}`],
  ])('from %s', (origin, specOf) => {
    const project = (path = '') => join(shop.folder, `user of ${origin}`, path);
    const installed = (path) => project(join('node_modules/@poly-lang/poly', path));
    const npx = (...args) => attempt('npx', ['--no', 'poly', ...args], { cwd: project() });

    beforeAll(async () => {
      writeFile(project('package.json'), jsonText({ name: 'user', private: true, type: 'module' }));
      await succeed('npm', ['install', '--no-audit', '--prefer-offline', await specOf()], { cwd: project() });
      copy(installed('seeds/refund'), project('refund'));
    });

    it('checks a program', async () => {
      expect(await npx('check', 'refund')).toMatchObject({ status: 0, stdout: expect.stringContaining('CLEAN') });
    });

    it('admits and runs a program, with its own SQLite and QuickJS', async () => {
      copy(installed('seeds/prorated-refund'), project('plans'));
      writeFile(project('plans/poly.json'), jsonText({ format: 1, project: 'plans', effects: PLANS }));
      writeFile(project('plans/prorate.ts'), 'export default (): object => ({ cents: 0 });\n');
      writeFile(project('host.js'), HOST);
      expect((await succeed(process.execPath, ['host.js'], { cwd: project() })).stdout).toBe('Ended\n');
    });

    it('verifies itself, and finds a changed byte', async () => {
      expect(await npx('pins', 'verify')).toMatchObject({ status: 0, stdout: expect.stringContaining('CLEAN') });
      const changed = await withChangedByte(installed('dist/index.js'), () => npx('pins', 'verify'));
      expect(changed).toMatchObject({ status: 1, stdout: expect.stringContaining('dist/index.js') });
    });

    it('has a library with types that need no other package', async () => {
      writeFile(project('right.ts'), CALLER);
      await succeed(process.execPath, [TSC, ...STRICT, 'right.ts'], { cwd: project() });
      expect((await succeed(process.execPath, ['right.js'], { cwd: project() })).stdout).toBe('CLEAN\n');

      writeFile(project('wrong.ts'), CALLER.replace('verdict: string', 'verdict: number'));
      const { stdout } = await attempt(process.execPath, [TSC, ...STRICT, '--noEmit', 'wrong.ts'], { cwd: project() });
      expect(stdout).toMatch(/^wrong.ts.*TS2322/);

      const types = filesUnder(installed('dist/types')).map((path) =>
        readFileSync(installed(`dist/types/${path}`), 'utf8'),
      );
      expect(types.join('')).not.toMatch(/(from |import\()['"]@poly-lang\/(?!poly['"])/);
    });

    it('has the same code as the Nix build', async () => {
      // The records of pins differ, since only the tarball's package.json is stripped.
      const codeOf = (dist) => checksumsOf(dist).replace(/^.* pins\.json\n/m, '');
      const built = join(await shop.built('poly'), INSTALLED_AT, 'dist');
      expect(codeOf(installed('dist'))).toBe(origin === 'git' ? underThisNode(codeOf(built), built) : codeOf(built));
    });
  });
}
