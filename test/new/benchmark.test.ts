import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { PLAIN_ENV } from '../cli.ts';
import { card, GRADED_CARD, replying, workplace } from './drafters.ts';

it('the drafting benchmark needs a drafter, and counts what it makes of each description', () => {
  const { pin, cwd, env, calls } = workplace();
  const all = JSON.parse(readFileSync('bench/drafting.json', 'utf8'));
  const names = all.slice(0, 3).map(({ name }) => name);
  const options = { env: { ...PLAIN_ENV, ...env, TMPDIR: cwd }, encoding: 'utf8' };
  const bench = () => spawnSync(process.execPath, ['tools/run.js', 'bench-drafting', ...names], options);
  expect(bench()).toMatchObject({ status: 1, stderr: expect.stringContaining('needs a drafter') });
  pin(replying(GRADED_CARD, card({ promise: '' }), GRADED_CARD, card({ guard: 'true' })));
  expect(bench().stdout).toMatch(/CLEAN +1 +0 .*CLEAN +2 +1 .*FINDINGS +5 .*2 of 3 are CLEAN, 1 at the first draft/s);
  expect(calls()[1].prompt).toContain(all[1].description);
  expect(new Set(all.map(({ description }) => description)).size).toBe(20);
});
