import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { audit } from '@poly-lang/audit';
import { expect, it } from 'vitest';
import { editJson, read, sha256, write } from '../../poly-pins/test/fixtures.ts';
import { addressOf, auditPins, codesIn, folderWith, installed, npmFiles } from './fixtures.ts';

const LATER = { reason: 'Reviewed.', expires: '2030-06-30' };
const UNHASHED = { integrity: undefined };
const rewrite = (root, files) => Object.entries(files).map(([path, content]) => write(root, path, content));

it('a baseline fails only on new findings, however the lockfile is reordered, and counts the known', async () => {
  const root = folderWith(npmFiles({ a: UNHASHED, b: UNHASHED }));
  const baseline = join(root, 'baseline.json');
  expect(await audit(root, { lockOnly: true, writeBaseline: baseline })).toMatchObject({
    verdict: 'CLEAN',
    baseline: { known: 2 },
  });
  expect(JSON.parse(read(root, 'baseline.json'))).toEqual({
    format: 1,
    findings: ['a', 'b'].map((name) => ({ code: 'hash-missing', package: name, version: '1.0.0' })),
  });
  rewrite(root, npmFiles({ z: {}, b: UNHASHED, a: { ...UNHASHED, version: '1.0.1' } }));
  expect(await audit(root, { lockOnly: true, baseline })).toMatchObject({
    verdict: 'FINDINGS',
    findings: [{ package: 'a', version: '1.0.1' }],
    baseline: { known: 1, gone: 1 },
  });
});

it('a known host does not cover another', async () => {
  const from = (base) => npmFiles({ a: { resolved: addressOf('a', '1.0.0', base) } });
  const root = folderWith(from('https://old.test'));
  const baseline = join(root, 'baseline.json');
  await audit(root, { lockOnly: true, writeBaseline: baseline });
  rewrite(root, from('https://new.test'));
  expect(codesIn(await audit(root, { lockOnly: true, baseline }))).toEqual(['host-unknown']);
});

it.each([
  [{}, 'file-changed'],
  [{ scripts: { install: 'x' } }, 'script-output'],
])('a baseline never covers changed bytes, even by hand: %j', async (manifest, code) => {
  const { root } = installed(manifest);
  const baseline = join(root, 'baseline.json');
  appendFileSync(join(root, 'node_modules/a/index.js'), ';');
  const report = await audit(root, { writeBaseline: baseline });
  expect(codesIn(report)).toEqual([code]);
  editJson(root, 'baseline.json', ({ findings }) => expect(findings.push(...report.findings)).toBe(1));
  expect(codesIn(await audit(root, { baseline }))).toEqual([code]);
});

it('a baseline holds a package with no hash to the bytes that it had', async () => {
  const { root } = installed();
  rewrite(root, npmFiles({ a: UNHASHED }));
  const baseline = join(root, 'baseline.json');
  await audit(root, { writeBaseline: baseline });
  expect((await audit(root, { baseline })).verdict).toBe('CLEAN');
  appendFileSync(join(root, 'node_modules/a/index.js'), ';');
  expect(codesIn(await audit(root, { baseline }))).toEqual(['file-changed', 'package-unhashed']);
});

it('an exception holds through its last day, for the bytes that it names', async () => {
  const { root } = installed({ scripts: { install: 'x' } });
  write(root, 'node_modules/a/built.node', 'built');
  write(root, 'pins/audit.json', {
    format: 1,
    exceptions: [{ code: 'script-output', package: 'a', hash: sha256('built'), ...LATER }],
  });
  const on = (day) => audit(root, { now: new Date(day) });
  expect(await on('2030-06-30T23:59Z')).toMatchObject({ verdict: 'CLEAN', excepted: [LATER] });
  expect((await on('2030-07-01')).findings).toMatchObject([
    { message: expect.stringContaining('expired on 2030-06-30') },
  ]);
  write(root, 'node_modules/a/built.node', 'other');
  expect((await on('2030-01-01')).verdict).toBe('INCONCLUSIVE');
});

it.each([
  [{ allowHosts: [] }, 'did you mean `allowedHosts`'],
  [{ format: 2 }, 'needs a newer Poly'],
  [{ allowedHosts: ['https://a.test'] }, 'allowedHosts[0] must be a host'],
  [{ exceptions: [{ code: 'hash-weak', package: 'a', reason: 'x' }] }, 'exceptions[0].expires must be a day'],
  [{ exceptions: [{ code: 'hash-weak', package: 'a', ...LATER, reason: ' ' }] }, 'exceptions[0].reason'],
  [{ exceptions: [{ code: 'hash-weak', package: 'a', ...LATER, expires: '2030-02-30' }] }, 'not a day of the calendar'],
  [{ exceptions: [{ code: 'file-changed', package: 'a', ...LATER }] }, 'needs a `hash`'],
  [{ exceptions: [{ code: 'hash-weak', ...LATER }] }, 'needs a `package`'],
])('pins/audit.json with %j is refused', async (fields, reason) => {
  const report = await auditPins({ ...npmFiles({ a: {} }), 'pins/audit.json': { format: 1, ...fields } });
  expect(report).toMatchObject({ verdict: 'REFUSED', findings: [{ message: expect.stringContaining(reason) }] });
});
