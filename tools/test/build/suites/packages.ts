import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { checksumsOf, readJson, sha256 } from '../../../files.ts';
import { SYSTEM } from '../../../nix/flake.ts';
import { wheelOf } from '../../../release/wheel.ts';
import { ROOT } from '../workshop.ts';

const FOLDERS = readdirSync(join(ROOT, 'packages')).filter((folder) => folder !== 'poly-py');
const rowOf = (folder) => readJson(join(ROOT, 'packages', folder, 'package.json'));

/** The package itself, and all that it may import. */
function reach(folder) {
  const direct = FOLDERS.filter((other) => rowOf(other).name in (rowOf(folder).dependencies ?? {}));
  return [...new Set([folder, ...direct.flatMap(reach)])].sort();
}

const newPackage = (dependencies, source) => ({
  'packages/poly-extra/package.json': () =>
    JSON.stringify({ name: '@poly-lang/extra', type: 'module', exports: { '.': './src/index.ts' }, dependencies }),
  'packages/poly-extra/src/index.ts': () => source,
});

export function packages(shop) {
  /** The names of the derivations that `nix build` really runs after these edits. */
  async function redoneAfter(edits) {
    await shop.built('default');
    const { stderr } = await shop.withEdits(edits, () => shop.nix('build', '--no-link'));
    return [...stderr.matchAll(/^building '\/nix\/store\/\w+-(.+)\.drv'/gm)].map(([, name]) => name).sort();
  }

  it.each(FOLDERS)('%s is an output, made from its own sources and those it may import', async (folder) => {
    const { stdout } = await shop.nix('show-derivation', '--recursive', `.#packages.${SYSTEM}.${folder}`);
    const given = Object.values(JSON.parse(stdout)).flatMap(({ inputSrcs }) => inputSrcs);
    const names = given.map((path) => path.replace(/^\/nix\/store\/\w+-/, ''));
    const sources = names.filter((name) => name.endsWith('source')).map((name) => name.replace(/-source$/, ''));
    expect(sources.sort()).toEqual(reach(folder));
  });

  it("has poly-py's wheel as its output, and an edit to Python redoes nothing of the bundle", async () => {
    const { name, bytes } = wheelOf(join(shop.clone, 'packages/poly-py'));
    await shop.npmRun('nix', 'build', '.#poly-py', '--no-link');
    expect(checksumsOf(await shop.built('poly-py'))).toBe(`${sha256(bytes)}  ${name}\n`);
    expect(await redoneAfter({ 'packages/poly-py/src/poly/__init__.py': (text) => `${text}# An edit.\n` })).toEqual([]);
  });

  it('is built with no edit to the flake when it is new, and runs', async () => {
    const source = "import { Failure } from '@poly-lang/core';\nexport const kind: string = new Failure('').name;\n";
    await shop.withEdits(newPackage({ '@poly-lang/lang': '0.1.0' }, source), async () => {
      const entry = join((await shop.built('poly-extra')).slice(shop.store.length), 'lib/src/index.js');
      const script = `import('${entry}').then(({ kind }) => console.log(kind))`;
      const { stdout } = await shop.nix('shell', '.#nodejs', '--command', 'node', '--eval', script);
      expect(stdout).toBe('Failure\n');
    });
  });

  it('cannot reach a package or a library outside its row', async () => {
    const outside = ['@poly-lang/lang', '../../poly-lang/src/index.ts', 'tar', 'semver'];
    const source = outside.map((name, index) => `export * as name${index} from '${name}';\n`).join('');
    const edits = newPackage({ '@poly-lang/core': '0.1.0' }, source);
    const output = await shop.withEdits(edits, () => shop.nixRefusal('build', '--no-link', '.#poly-extra'));
    expect(output).toContain('packages/poly-extra does not compile');
    for (const name of outside) expect(output).toContain(`Cannot find module '${name}'`);
  });

  it('is redone after an edit, with what depends on it and nothing else', async () => {
    const dependents = FOLDERS.filter((folder) => reach(folder).includes('poly-report'));
    expect(dependents.length).toBeLessThan(FOLDERS.length);
    const redone = await redoneAfter({ 'packages/poly-report/src/index.ts': (text) => `${text}// An edit.\n` });
    expect(redone).toEqual([`poly-${readJson(join(ROOT, 'package.json')).version}`, ...dependents].sort());
  });

  it('is not redone after an edit to a test or another tool', async () => {
    const edit = (text) => `${text}\n`;
    expect(await redoneAfter({ 'packages/poly-core/test/new.test.ts': edit, 'tools/soak.ts': edit })).toEqual([]);
  });

  it('is not redone after an edit to the manual, which only the last step copies', async () => {
    const edits = { 'docs/nix.md': (text) => `${text}\n` };
    const { stderr } = await shop.withEdits(edits, () => shop.nix('build', '--dry-run'));
    expect(stderr.match(/(?<=\/nix\/store\/\w+-).+(?=\.drv$)/gm)).toEqual([
      `poly-${readJson(join(ROOT, 'package.json')).version}`,
    ]);
  });
}
