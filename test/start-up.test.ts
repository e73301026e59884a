import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { compileScript } from '../packages/poly-cli/src/precompiled.ts';
import { bytecodeOf, withoutImports } from '../tools/product/precompile.ts';
import { folderWith, PLAIN_ENV, poly } from './cli.ts';

const [COMMAND, SCRIPT, BYTECODE] = ['dist/poly.cjs', 'dist/check-command.js', 'dist/check-command.bytecode'];
const CHECK = ['check', resolve('seeds/refund')];

const node = (...args) => spawnSync(process.execPath, args, { encoding: 'utf8', env: PLAIN_ENV });
const outcomeOf = ({ status, stdout, stderr }) => ({ status, stdout, stderr });
const CLEAN = { status: 0, stdout: poly(CHECK).stdout, stderr: '' };

/** All that a plain check needs of an install. */
function copyOfPoly(): string {
  const root = folderWith({});
  for (const path of [COMMAND, SCRIPT, BYTECODE, 'pins', 'package.json'])
    cpSync(path, join(root, path), { recursive: true });
  return root;
}

const isBytecodeTaken = (root) => compileScript(pathToFileURL(join(root, SCRIPT))).cachedDataRejected === false;

const rewrite = (path, change) => writeFileSync(path, change(readFileSync(path, 'latin1')), 'latin1');

describe('the CommonJS command', () => {
  it.each([
    [CHECK],
    [[...CHECK, '--sarif']],
    [['check', 'gone']],
    [['check', '--help']],
    [['explain', 'PL4001']],
    [['chekc']],
  ])('does what dist/poly.js does: %j', (args) => {
    expect(outcomeOf(node(COMMAND, ...args))).toEqual(outcomeOf(node('dist/poly.js', ...args)));
  });

  it('checks without loading an ES module', () => {
    const folder = folderWith({ 'list.cjs': "process.on('exit', () => console.error(process.moduleLoadList.join()))" });
    const loadedBy = (entry) => node('--require', join(folder, 'list.cjs'), entry, ...CHECK).stderr;
    expect(loadedBy('dist/poly.js')).toContain('esm/module_job');
    expect(loadedBy(COMMAND)).toContain('parse_args');
    if (process.versions.node.startsWith('20.')) expect(loadedBy(COMMAND)).not.toContain('esm/module_job');
  });

  it.each([[CHECK], [['explain', 'PL4001']]])('exits with 4, and never 1, when a file is missing: %j', (args) => {
    const root = copyOfPoly();
    rmSync(join(root, SCRIPT));
    expect(node(join(root, COMMAND), ...args)).toMatchObject({
      status: 4,
      stderr: expect.stringContaining('Install it again'),
    });
  });

  it.each(['--disallow-code-generation-from-strings', '--max-old-space-size=512'])('checks under %s', (flag) => {
    expect(outcomeOf(node(flag, COMMAND, ...CHECK))).toEqual(CLEAN);
  });
});

describe('the bytecode of a check', () => {
  it('is taken by the Node that built it', () => {
    expect(isBytecodeTaken('.')).toBe(true);
  });

  it('is what the script compiles to, byte for byte', () => {
    expect(bytecodeOf(readFileSync(SCRIPT, 'utf8')).equals(readFileSync(BYTECODE))).toBe(true);
  });

  it.each([
    ['missing', (path) => rmSync(path)],
    ['empty', (path) => rewrite(path, () => '')],
    ['cut short', (path) => rewrite(path, (bytes) => bytes.slice(0, -1000))],
    ['damaged', (path) => rewrite(path, (bytes) => bytes.replace(/^(.*) validated/s, '$1 VALIDATED'))],
    ['of another Node', (path) => rewrite(path, (bytes) => bytes.replace(/"node":"\d/, '"node":"0'))],
  ])('is done without when it is %s', (_, spoil) => {
    const root = copyOfPoly();
    spoil(join(root, BYTECODE));
    expect(isBytecodeTaken(root)).toBe(false);
    expect(outcomeOf(node(join(root, COMMAND), ...CHECK))).toEqual(CLEAN);
  });

  it('never stands for another text, even one of the same length', () => {
    const root = copyOfPoly();
    rewrite(join(root, SCRIPT), (text) => text.replace('} validated', '} VALIDATED'));
    expect(node(join(root, COMMAND), ...CHECK).stdout).toContain('steps VALIDATED');
  });
});

it('the build refuses an import that a script could not make', () => {
  expect(withoutImports('import("./a.js")')).toBe('importModule("./a.js")');
  expect(() => withoutImports('import(name)')).toThrow('import(name)');
});
