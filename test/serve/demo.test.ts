import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { folderWith, poly } from '../cli.ts';
import { CLEAN_ENV, until } from './project.ts';

const envIn = (folder) => ({ ...CLEAN_ENV, TMPDIR: folder, XDG_CONFIG_HOME: folder });

it('in a new project that has Poly installed, the demo ends with the count that the README shows', async () => {
  const [cwd, scratch] = [folderWith({ 'package.json': '{ "type": "commonjs" }' }), folderWith({})];
  mkdirSync(join(cwd, 'node_modules/@poly-lang'), { recursive: true });
  symlinkSync(resolve('.'), join(cwd, 'node_modules/@poly-lang/poly'));
  poly(['new', 'desk', '--seed', 'refund'], { cwd, env: envIn(scratch) });
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['desk/demo.js'], {
    cwd,
    env: envIn(scratch),
  });
  const [, count] = /```console\n(.*?)```/s.exec(readFileSync('seeds/refund/README.md', 'utf8'));
  expect([stdout.slice(-count.length), stderr]).toEqual([count, '']);
  expect(stdout.match(/step \d|as (ok|duplicate)|knows this key/g).join()).toBe(
    'step 1,as ok,step 1,step 3,as duplicate,step 5,knows this key,as ok',
  );
  expect([readdirSync(scratch), readdirSync(join(cwd, 'desk'))]).toEqual([[], readdirSync('seeds/refund')]);
});

it('in the checkout it finds Poly, and leaves nothing when it is interrupted', async () => {
  const scratch = folderWith({});
  const demo = spawn(process.execPath, [resolve('seeds/refund/demo.js')], { cwd: scratch, env: envIn(scratch) });
  let output = '';
  demo.stdout.on('data', (text) => {
    output += text;
  });
  const closed = once(demo, 'close');
  await until(() => expect(output).toContain('1. A refund')).finally(() => demo.kill('SIGTERM'));
  expect([(await closed)[0], readdirSync(scratch)]).toEqual([1, []]);
});
