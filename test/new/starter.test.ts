import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { checkSource } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { starterFor } from '../../packages/poly-new/src/starter.ts';
import { folderWith, poly } from '../cli.ts';

it('`poly new DIR` writes one file, which is laid out, catches every mutant and can be admitted', () => {
  const cwd = folderWith({});
  const run = (...args) => poly(args, { cwd, env: { XDG_CONFIG_HOME: join(cwd, 'config') } });
  expect(JSON.parse(run('new', 'escrow', '--json').stdout)).toMatchObject({
    verdict: 'CLEAN',
    drafted: false,
    seed: null,
    files: ['escrow/escrow.poly'],
  });
  expect(readdirSync(join(cwd, 'escrow'))).toEqual(['escrow.poly']);
  expect(run('new', 'escrow')).toMatchObject({ status: 4, stderr: expect.stringContaining('Nothing is overwritten') });
  for (const args of ['fmt --check escrow', 'grade escrow --min 100', 'admit escrow --dev'])
    expect(run(...args.split(' ')), args).toMatchObject({ status: 0 });
});

it.each([
  ['gift-cards', 'gift_cards.poly'],
  ['my.policy', 'my_policy.poly'],
  ['2026 "orders"\n', 'orders.poly'],
  ['машина', 'машина.poly'],
  ['machine', 'machine.poly'],
  ['123', 'main.poly'],
  ['', 'main.poly'],
  ['x'.repeat(255), 'main.poly'],
])('the folder %j gets %s', async (folder, file) => {
  const starter = starterFor(folder);
  expect([starter.file, (await checkSource(starter.program)).verdict]).toEqual([file, 'CLEAN']);
});
