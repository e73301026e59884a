import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { accept, admit, check, verify } from '@poly-lang/api';
import { describe, expect, it } from 'vitest';
import { checkCandidatePolicy } from '../../packages/poly-api/src/admission/candidate-policy.ts';
import { edit, project, read, statementOf, withOwnConfiguration } from '../admission/projects.ts';
import { folderWith, poly } from '../cli.ts';
import { command, pageOf } from '../views/run.ts';
import { codesOf, policyOf, requiring, SHOP } from './programs.ts';

withOwnConfiguration();

const NEVER = 'never large "No large transfer.": allow when effect.payload.amount > 3000 - MOST';
const POLICY = policyOf(`${requiring('effect.payload.amount <= MOST')}\n${NEVER}`, 'const MOST = 1500');
const FILES = { 'a.poly': SHOP, 'a.policy.poly': POLICY };

it.each(['a.poly', 'a.policy.poly', '.'])('%s names the program and its policy', async (path) => {
  const { verdict, checked } = await check(path, { cwd: folderWith(FILES) });
  expect([verdict, checked.map(({ name }) => name)]).toEqual(['CLEAN', ['shop.Order', 'controls.limits']]);
});

it.each(['b.policy.poly', '.'])('a policy without its program is refused, given %s', async (path) => {
  const result = await check(path, { cwd: folderWith({ 'a.poly': SHOP, 'b.policy.poly': POLICY }) });
  expect(result).toMatchObject({ verdict: 'REFUSED', diagnostics: [{ code: 'PL1001', subject: 'b.poly' }] });
});

it("`--set` reaches a policy's constant", async () => {
  expect(codesOf(await check('.', { cwd: folderWith(FILES), set: { MOST: 2000 } }))).toEqual(['PL6503']);
});

it('what `poly check` starts from holds nothing of Cedar', () => {
  expect(readFileSync('dist/check-command.js', 'utf8') + readFileSync('dist/poly.js', 'utf8')).not.toMatch(
    /may-apply|cedar-wasm/,
  );
});

it.each([['graph'], ['types'], ['graph', 'a.policy.poly']])('`poly %s` passes over a policy', async (...words) => {
  const [beside, alone] = [FILES, { 'a.poly': SHOP }].map(folderWith);
  expect((await command(words, beside)).text).toBe((await command(words.slice(0, 1), alone)).text);
});

it.each([[[]], [['--machine', 'Order']]])("a replay does not pass a broken policy's witness, given %j", (flags) => {
  const cwd = folderWith({ ...FILES, 'a.policy.poly': POLICY.replace('deny', 'warn') });
  writeFileSync(`${cwd}/bug.json`, poly(['check', '--json'], { cwd }).stdout);
  expect(poly(['try', 'a.poly', '--replay', 'bug.json', ...flags], { cwd })).toMatchObject({
    status: 4,
    stderr: expect.stringContaining('is of a policy'),
  });
});

it('`poly grade` grades the program, and not past a broken policy', async () => {
  const { json } = await command(['grade', '--threads', '1'], folderWith(FILES));
  expect([json.check.verdict, json.files.map(({ file }) => file), json.properties]).toEqual(['CLEAN', ['a.poly'], []]);
  const broken = folderWith({ ...FILES, 'a.policy.poly': POLICY.replace('deny', 'warn') });
  expect((await command(['grade'], broken)).json.verdict).toBe('FINDINGS');
});

it('SARIF and the page show a finding of a policy', async () => {
  const { text, markup } = await pageOf({ ...FILES, 'a.policy.poly': POLICY.replace('deny', 'warn') }, '--sarif');
  const [{ ruleId, locations }] = JSON.parse(text).runs[0].results;
  expect([ruleId, locations[0].physicalLocation.artifactLocation.uri]).toEqual(['PL6503', 'a.policy.poly']);
  expect(markup).toMatch(/PL6503.*controls\.limits/s);
});

it('`poly export cedar` tells of a policy that is missing or wrong', async () => {
  await expect(command(['export', 'cedar'], folderWith({ 'a.poly': SHOP }))).rejects.toThrow('There is no policy');
  const wrong = folderWith({ ...FILES, 'a.policy.poly': POLICY.replace('amount', 'amont') });
  expect(await command(['export', 'cedar'], wrong)).toMatchObject({ exitCode: 2, json: { verdict: 'REFUSED' } });
});

describe('admission', () => {
  const DEV = { dev: true };
  const HOSTED = { effects: { 'bank.transfer': { host: true }, note: { host: true } } };
  const governed = (files = {}) => project(SHOP, HOSTED, { 'main.policy.poly': POLICY, ...files });
  const CEDAR = 'build/policies/controls.limits.cedar';

  it('binds the source and the Cedar text', async () => {
    const root = governed();
    expect(await admit(root, DEV)).toMatchObject({ admitted: true });
    expect(JSON.parse(read(root, 'build/manifest.json'))).toMatchObject({
      format: 2,
      policies: [{ name: 'controls.limits', scope: 'shop', source: 'main.policy.poly', cedar: CEDAR }],
    });
    expect(read(root, CEDAR)).toBe((await command(['export', 'cedar'], root)).json.policies[0].cedar);
    expect(statementOf(root).subject.map(({ name }) => name)).toEqual(
      expect.arrayContaining([CEDAR, 'main.policy.poly']),
    );
    expect(await verify(root, { ...DEV, rebuild: true })).toMatchObject({ verified: true });
    edit(root, CEDAR, '1500', '9999');
    expect(await verify(root, DEV)).toMatchObject({ verified: false, problems: [{ path: CEDAR }] });
  });

  it('needs no poly.json to start from', async () => {
    expect(await admit(folderWith(FILES), DEV)).toMatchObject({ admitted: true });
  });

  const editing = (from, to) => (root) => edit(root, 'main.policy.poly', from, to);
  it.each([
    ['a comment', editing('scope', '// why\nscope'), []],
    ['one more obligation', editing('never', 'obligation more "x" rule { require true else warn } never'), []],
    ['a dropped `never`', editing(NEVER, ''), ['gone:controls.limits.large']],
    ['a constant', editing('1500', '1400'), ['changed:controls.limits.only', 'changed:controls.limits.large']],
    ['`on unknown`', editing('else deny', 'else deny on unknown skip'), ['changed:controls.limits.only']],
    [
      'a removed file',
      (root) => rmSync(join(root, 'main.policy.poly')),
      ['gone:controls.limits.only', 'gone:controls.limits.large'],
    ],
  ])('after %s raises what it should', async (_, change, ids) => {
    const root = governed();
    await admit(root, DEV);
    change(root);
    const { admitted, objections } = await admit(root, DEV);
    expect([admitted, objections.map(({ id }) => id)]).toEqual([ids.length === 0, ids]);
    await accept(root, { ...DEV, ids, reason: 'known' });
    expect(await admit(root, DEV)).toMatchObject({ admitted: true });
  });

  it('refuses a second file of the governed module', async () => {
    const root = governed({ 'more.poly': SHOP.replace('Order', 'Other') });
    expect(await admit(root, DEV)).toMatchObject({
      admitted: false,
      diagnostics: [{ code: 'PL1002', subject: 'shop' }],
    });
  });

  it('a candidate is checked in place of the present policy, under its own name', async () => {
    const root = governed({ 'a.poly': 'module other enum E { A }' });
    const candidate = (text) => checkCandidatePolicy(root, { file: 'draft.txt', text });
    expect(await candidate(policyOf(requiring('effect.payload.amount < 77')))).toMatchObject({
      result: { verdict: 'CLEAN' },
      policies: [{ plan: { scope: 'shop', source: 'draft.txt' }, text: expect.stringContaining('77') }],
    });
    expect(await candidate(policyOf(requiring('nonsense')))).toMatchObject({
      result: { verdict: 'REFUSED', diagnostics: [{ file: 'draft.txt', code: 'PL1001' }] },
      policies: [],
    });
  });
});
