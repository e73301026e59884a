import { chmodSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { copy, filesUnder, readJson, remove, sha256, writeFile } from '../../../tools/files.ts';
import { wheelOf } from '../../../tools/release/wheel.ts';
import { temporaryFolder } from '../../../tools/test/build/workshop.ts';
import { describeWith } from '../../../tools/test/outside-programs.ts';
import { execute, expectToPass, PACKAGE, python } from './python.ts';

const { version } = readJson('package.json');
const WHEEL = `poly_lang-${version}-py3-none-any.whl`;

it("has Poly's version and licence", () => {
  expect(wheelOf(PACKAGE).name).toBe(WHEEL);
  expect(readFileSync(join(PACKAGE, 'LICENSE'), 'utf8')).toBe(readFileSync('LICENSE', 'utf8'));
});

describeWith(['python3'], 'the Python package', () => {
  let folder: string;
  const at = (...path) => join(folder, ...path);

  async function succeed(program, ...args) {
    const result = await execute(program, args, { cwd: folder, env: { TZ: 'Asia/Tokyo' } });
    expect(result.status, result.stdout + result.stderr).toBe(0);
    return result.stdout;
  }

  /** One pip serves every venv, since to put pip in one takes seconds. */
  const pip = (...args) =>
    succeed(at('with-pip/bin/python'), '-m', 'pip', '--isolated', '--disable-pip-version-check', ...args);

  async function build(hook, source) {
    const script = `import sys, poly_backend; print(poly_backend.${hook}(sys.argv[1]), end='')`;
    const { stdout } = await python(['-c', script, folder], { cwd: join(source, 'backend') });
    return at(stdout);
  }

  async function expectInstalledIn(venv) {
    const script = `
import importlib.metadata as metadata, json, poly
print(json.dumps([poly.__file__, metadata.version('poly-lang'), [str(path) for path in metadata.files('poly-lang')]]))`;
    const [loadedFrom, installed, files] = JSON.parse(await succeed(at(venv, 'bin/python'), '-c', script));
    expect([loadedFrom, installed]).toEqual([expect.stringContaining(at(venv)), version]);
    const sources = filesUnder(join(PACKAGE, 'src')).filter((path) => path.endsWith('.py'));
    expect(files).toEqual(expect.arrayContaining([...sources, 'poly/py.typed']));
  }

  beforeAll(async () => {
    folder = temporaryFolder();
    await succeed('python3', '-m', 'venv', 'with-pip');
  });
  afterAll(() => remove(folder));

  it('imports the standard library alone', () => expectToPass('test_imports'));

  it('installs from its folder into a fresh venv with no index, and leaves the folder as it was', async () => {
    const before = filesUnder(PACKAGE);
    await pip('install', '--no-index', '--no-cache-dir', PACKAGE);
    await expectInstalledIn('with-pip');
    expect(filesUnder(PACKAGE)).toEqual(before);
  });

  it("installs from the flake's wheel into a fresh venv", async () => {
    writeFile(at('flake', WHEEL), wheelOf(PACKAGE).bytes);
    await succeed('python3', '-m', 'venv', '--without-pip', 'bare');
    await pip('--python', at('bare/bin/python'), 'install', '--no-index', at('flake', WHEEL));
    await expectInstalledIn('bare');
  });

  it("builds the flake's wheel to the byte, whatever the folder, times, modes and litter", async () => {
    const source = at('another place');
    copy(PACKAGE, source);
    writeFile(join(source, 'src/poly/__pycache__/stale.pyc'), '');
    for (const path of filesUnder(source)) {
      utimesSync(join(source, path), 1e9, 1e9);
      chmodSync(join(source, path), 0o700);
    }
    const expected = sha256(wheelOf(PACKAGE).bytes);
    expect(sha256(wheelOf(source).bytes)).toBe(expected);
    expect(sha256(readFileSync(await build('build_wheel', source)))).toBe(expected);

    await succeed('python3', '-m', 'tarfile', '--extract', await build('build_sdist', source), 'sdist');
    const unpacked = at('sdist', readdirSync(at('sdist'))[0]);
    expect(sha256(readFileSync(await build('build_wheel', unpacked)))).toBe(expected);
  });

  it('installs for editing', async () => {
    await succeed('python3', '-m', 'venv', '--without-pip', 'editing');
    await pip('--python', at('editing/bin/python'), 'install', '--no-index', '--no-cache-dir', '--editable', PACKAGE);
    const loadedFrom = await succeed(at('editing/bin/python'), '-c', 'import poly; print(poly.__file__)');
    expect(loadedFrom.trim()).toBe(join(PACKAGE, 'src/poly/__init__.py'));
  });
});
