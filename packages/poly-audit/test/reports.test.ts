import { readFileSync } from 'node:fs';
import { Spec, Validation } from '@cyclonedx/cyclonedx-library';
import { audit, auditText, diff, jsonText, sarifOf, sbom } from '@poly-lang/audit';
import { expect, it } from 'vitest';
import { integrity, pack } from '../../poly-pins/test/fixtures.ts';
import { CODES } from '../src/codes.ts';
import { addressOf, auditPins, COMMIT, cache, folderWith, npmFiles, SOME_HASH } from './fixtures.ts';

it('800 findings of one kind take a few lines, with who needs the package and the fix', async () => {
  const entries = Object.fromEntries(Array.from({ length: 800 }, (_, at) => [`p${at}`, { integrity: undefined }]));
  const dependencies = Object.fromEntries(Object.keys(entries).map((name) => [name, '1']));
  const report = await auditPins(npmFiles({ top: { dependencies }, ...entries }, { top: '1' }));
  const text = auditText(report, false);
  expect(report.findings).toHaveLength(800);
  expect(text.split('\n').length).toBeLessThan(24);
  for (const part of ['(800)', 'needed by shop > top@1.0.0', 'and 795 more', 'fix: ', '--lock-only'])
    expect(text).toContain(part);
});

it('SARIF has a rule for each result, and a place in the file', async () => {
  const [run] = sarifOf(await auditPins({ 'my app/Dockerfile': '\nFROM node:20' })).runs;
  expect(run.tool.driver.rules).toMatchObject([{ id: 'ref-movable' }]);
  expect(run.results).toMatchObject([
    {
      ruleId: 'ref-movable',
      level: 'error',
      locations: [{ physicalLocation: { artifactLocation: { uri: 'my%20app/Dockerfile' }, region: { startLine: 2 } } }],
    },
  ]);
});

it('there is a progress line', async () => {
  const lines = [];
  await audit(folderWith(npmFiles({ a: {} })), { onProgress: (line) => lines.push(line) });
  expect(lines).toContain('package-lock.json: 0 of 1 packages, now a');
});

it('the SBOM is valid CycloneDX, and the same bytes in any folder and order', async () => {
  const entries = { '@s/a': { license: 'MIT', dependencies: { b: '1' } }, b: { license: 'SEE LICENSE IN x' } };
  const others = {
    Dockerfile: `FROM localhost:5000/node:20@sha256:${'0'.repeat(64)}`,
    'action.yml': `runs:\n  steps:\n    - uses: o/r/sub@${COMMIT}`,
  };
  const [one, other] = [entries, Object.fromEntries(Object.entries(entries).reverse())].map((each) =>
    folderWith({ ...npmFiles(each, { '@s/a': '1' }), ...others }),
  );
  const document = await sbom(one);
  expect(jsonText(await sbom(other))).toBe(jsonText(document));
  expect(await new Validation.JsonStrictValidator(Spec.Version.v1dot6).validate(jsonText(document))).toBeNull();
  expect(document.components).toHaveLength(4);
  expect(document.dependencies).toContainEqual({ ref: 'pkg:npm/%40s/a@1.0.0', dependsOn: ['pkg:npm/b@1.0.0'] });
});

it('there is no SBOM of a lockfile that cannot be read', async () => {
  await expect(sbom(folderWith({ 'yarn.lock': '<<<<<<< ours' }))).rejects.toThrow('conflict marker');
});

const changesTo = async (entries, old = {}, tarball = undefined) => {
  const root = folderWith({
    old: npmFiles({ a: old })['package-lock.json'],
    new: npmFiles(entries)['package-lock.json'],
  });
  if (tarball) cache('a@1.0.0', tarball);
  const { verdict, changes } = await diff('old', 'new', { cwd: root });
  return [verdict, ...changes.map(({ kind, package: name }) => `${kind} ${name}`)];
};

it.each([
  [{ a: {} }, ['CLEAN']],
  [{ b: {} }, ['CLEAN', 'added b', 'removed a']],
  [{ a: { version: '2.0.0' } }, ['CLEAN', 'moved a']],
  [{ a: { version: '2.0.0', hasInstallScript: true } }, ['FINDINGS', 'new-install-script a', 'moved a']],
  [{ a: { hasInstallScript: true } }, ['FINDINGS', 'new-install-script a']],
  [{ a: { resolved: addressOf('a', '1.0.0', 'https://evil.test') } }, ['FINDINGS', 'new-host a']],
  [{ a: { integrity: integrity('other') } }, ['FINDINGS', 'new-hash a']],
  [{ a: { integrity: `${SOME_HASH} ${integrity('other')}` } }, ['FINDINGS', 'new-hash a']],
  [{ a: { integrity: integrity('other', 'sha1') } }, ['FINDINGS', 'lost-hash a']],
])('the diff to %j', async (entries, expected) => {
  expect(await changesTo(entries)).toEqual(expected);
});

it('a stronger hash for the same version counts only if an archive has both', async () => {
  const [tarball, other] = [pack('a@1.0.0'), pack('a@1.0.0', {}, { 'evil.js': '' })];
  const old = { integrity: integrity(tarball, 'sha1') };
  const to = (bytes) => ({ a: { integrity: integrity(bytes) } });
  expect(await changesTo(to(other), old)).toEqual(['INCONCLUSIVE', 'hash-unknown a']);
  expect(await changesTo(to(other), old, other)).toEqual(['FINDINGS', 'new-hash a']);
  expect(await changesTo(to(tarball), old, tarball)).toEqual(['CLEAN']);
  const beside = { a: { integrity: `${old.integrity} ${integrity(other)}` } };
  expect(await changesTo(beside, old, other)).toEqual(['FINDINGS', 'new-hash a']);
});

it.each([
  ['http://x.test/a.tgz', SOME_HASH, ['FINDINGS', 'new-address a']],
  ['https://x.test/b.tgz', undefined, ['FINDINGS', 'new-address a']],
  ['https://x.test/b.tgz', SOME_HASH, ['CLEAN']],
])('the diff to the address %s with the hash %s', async (resolved, hash, expected) => {
  const old = { resolved: 'https://x.test/a.tgz', integrity: hash };
  expect(await changesTo({ a: { ...old, resolved } }, old)).toEqual(expected);
});

it('where a lockfile does not say, the diff asks the archive about install scripts, and is INCONCLUSIVE without it', async () => {
  const tarball = pack('a@1.0.0', { scripts: { postinstall: 'x' } });
  const entry = `a@1:\n  version "1.0.0"\n  integrity ${integrity(tarball)}\n`;
  const cwd = folderWith({ old: '# yarn lockfile v1\n', new: `# yarn lockfile v1\n\n${entry}`, bad: '{' });
  expect(await diff('old', 'new', { cwd })).toMatchObject({ verdict: 'INCONCLUSIVE', missing: ['a@1.0.0'] });
  cache('a@1.0.0', tarball);
  expect((await diff('old', 'new', { cwd })).changes.map(({ kind }) => kind)).toEqual(['new-install-script', 'added']);
  expect(await diff('old', 'bad', { cwd })).toMatchObject({ verdict: 'REFUSED', problems: [{ path: 'bad' }] });
});

it('every code is documented', () => {
  const page = readFileSync('docs/audit.md', 'utf8');
  expect(CODES.filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});
