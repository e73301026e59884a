import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';
import { read, scratch, sha256, write } from '../packages/poly-pins/test/fixtures.ts';

const ENGINES = ['cedar', 'quickjs', 'sam', 'sqlite'];

it.each(ENGINES)('every file of %s hashes to its record, and the lockfile pins the same tarballs', (engine) => {
  const folder = join('vendor', engine);
  const { why, packages } = JSON.parse(read(folder, 'engine.json'));
  const recorded = packages.flatMap(({ path, files }) =>
    files.map((file) => `${path}/${file.path} ${file.sha256} ${file.executable}`),
  );
  const found = readdirSync(join(folder, 'node_modules'), { recursive: true }).flatMap((name) => {
    const file = join(folder, 'node_modules', name);
    const stats = statSync(file);
    return stats.isFile() ? [`node_modules/${name} ${sha256(readFileSync(file))} ${(stats.mode & 0o100) !== 0}`] : [];
  });
  expect(found.sort()).toEqual(recorded.sort());
  expect(why).not.toBe('');
  const locked = JSON.parse(read('.', 'package-lock.json')).packages;
  for (const { name, version, license, integrity } of packages) {
    expect(locked[`node_modules/${name}`]).toMatchObject({ version, license, integrity });
  }
});

/** Runs `use` on the engine in a release that holds only that engine, with no node_modules above it. */
function isolate(name, use) {
  const root = scratch();
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) {
    expect(existsSync(join(dirname(folder), 'node_modules')), `a node_modules lies above ${root}`).toBe(false);
  }
  for (const path of ['package.json', 'pins', 'dist/pins.json', `vendor/${name}`])
    cpSync(path, join(root, path), { recursive: true });
  const contents = `import { loadEngine } from '@poly-lang/pins/engine';
    const engine = await loadEngine('${name}');
    console.log(JSON.stringify(await (async () => { ${use} })()));`;
  const outfile = join(root, 'dist/use.js');
  buildSync({ stdin: { contents, resolveDir: '.' }, outfile, bundle: true, platform: 'node', format: 'esm' });
  const run = (env = {}) =>
    JSON.parse(execFileSync(process.execPath, [outfile], { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }));
  return { root, run };
}

it.each([
  [
    'sqlite',
    `const db = new engine.DatabaseSync('test.db');
     db.exec('create table t (n); insert into t values (40), (2); begin; insert into t values (9); rollback');
     return db.prepare('select sum(n) as sum from t').get().sum;`,
    42,
  ],
  [
    'cedar',
    `const policies = { staticPolicies: 'permit(principal, action, resource) when { context.amount < 50 };' };
     const entity = (type) => ({ type, id: 'x' });
     const request = { principal: entity('User'), action: entity('Action'), resource: entity('Order'), policies, entities: [] };
     return [40, 60].map((amount) => engine.isAuthorized({ ...request, context: { amount } }).response.decision);`,
    ['allow', 'deny'],
  ],
  [
    'quickjs',
    `return engine.evalCode('[[1, 2, 3].reduce((a, b) => a * 10 + b), typeof process]');`,
    [123, 'undefined'],
  ],
  [
    'sam',
    `const { addInitialState, addComponent, setRender } = engine.api(engine.createInstance());
     addInitialState({ count: 40 });
     const acceptor = (model) => ({ by }) => { model.count += by; };
     const { intents } = addComponent({ actions: [(by) => ({ by })], acceptors: [acceptor] });
     return new Promise((resolve) => { setRender((state) => resolve(state.count)); intents[0](2); });`,
    42,
  ],
])('%s does real work from its copy alone', (name, use, expected) => {
  expect(isolate(name, use).run()).toEqual(expected);
});

it('SQLite is not loaded with a dependency that is changed or gone, nor from a folder that the environment names', () => {
  const { root, run } = isolate('sqlite', 'return 1;');
  expect(() => run({ '@PHOTOSTRUCTURE/SQLITE_PREBUILD': root })).toThrow('would load an unchecked SQLite');
  const file = write(root, 'vendor/sqlite/node_modules/node-gyp-build/index.js', '');
  expect(run).toThrow('node-gyp-build/index.js differs from its pin');
  rmSync(file);
  expect(run).toThrow('node-gyp-build/index.js is missing');
});

it("no package's source but the loader's imports an engine", () => {
  const names = ENGINES.flatMap((engine) =>
    JSON.parse(read('vendor', `${engine}/engine.json`)).packages.map(({ name }) => name),
  );
  const sources = readdirSync('packages', { recursive: true }).filter((path) => /^[^/]+\/src\/.*\.ts$/.test(path));
  const importers = sources.filter((path) =>
    names.some((name) => new RegExp(`(from |import ?\\(?|require\\()'${name}['/]`).test(read('packages', path))),
  );
  expect(importers).toEqual(['poly-pins/src/vendor/load.ts']);
});
