import { copyFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { accept, admit, verify } from '@poly-lang/api';
import { build } from 'esbuild';
import { expect, it, vi } from 'vitest';
import { keyPath } from '../../packages/poly-api/src/admission/key-files.ts';
import { keyringsPath, readKeyringLog } from '../../packages/poly-api/src/admission/keyring-file.ts';
import {
  addKey,
  exportKeyrings,
  importKeyrings,
  revokeKey,
  setClaims,
} from '../../packages/poly-api/src/admission/keys.ts';
import { openProject, openTrust } from '../../packages/poly-api/src/admission/open.ts';
import { loadSigner } from '../../packages/poly-api/src/admission/signer.ts';
import { folderWith } from '../cli.ts';
import {
  edit,
  filesOf,
  PASSPHRASE,
  poly,
  project,
  read,
  STOCK,
  startAsAlice,
  withOwnConfiguration,
} from './projects.ts';

withOwnConfiguration();

const FINDING = { ids: ['PL3001:shop.Stock.bounded'], reason: 'known' };
const BROKEN = STOCK.replace('MOST = 3', 'MOST = 2');
const addBob = () => addKey({ name: 'bob', kind: 'person', newPassphrase: PASSPHRASE });

it('a colleague makes a key, the owner adds it with claims, and the colleague takes the keyrings', async () => {
  await startAsAlice();
  const bobs = { XDG_CONFIG_HOME: folderWith({}), POLY_PASSPHRASE: 'of bob' };
  const [, command] = /poly (keys add .*)/.exec(poly(['keys', 'new', 'bob'], { env: bobs }).stdout);
  const claims = ['role=Manager', 'limit=500', 'staff=true', 'badge=12345678901234567890'].flatMap((each) => [
    '--claim',
    each,
  ]);
  const { key, pin } = JSON.parse(poly([...command.split(' '), ...claims, '--json']).stdout);
  expect(key.claims).toEqual({ role: 'Manager', limit: 500, staff: true, badge: '12345678901234567890' });
  const file = join(folderWith({}), 'keyrings.json');
  exportKeyrings(file);

  for (const [name, value] of Object.entries(bobs)) vi.stubEnv(name, value);
  expect(() => importKeyrings(file, undefined)).toThrow('Nothing here vouches');
  expect(() => importKeyrings(file, 'abc')).toThrow('another pin');
  importKeyrings(file, pin);
  expect(await admit(project(STOCK))).toMatchObject({ admitted: true, signedBy: 'bob' });
});

it('an import never undoes a revocation or changes the owner, and an export overwrites nothing else', async () => {
  await startAsAlice();
  const folder = folderWith({ 'notes.json': '{}' });
  await addKey({ name: 'bot', kind: 'agent' });
  exportKeyrings(join(folder, 'old.json'));
  const { log } = await revokeKey('bot');
  expect(importKeyrings(join(folder, 'old.json'), undefined).head).toBe(log.head);
  expect(() => exportKeyrings(join(folder, 'notes.json'))).toThrow('is there already');
  vi.stubEnv('XDG_CONFIG_HOME', folderWith({}));
  await startAsAlice();
  expect(() => importKeyrings(join(folder, 'old.json'), undefined)).toThrow('does not continue');
});

it("an agent's key admits, accepts and changes nothing, even if its file says that it is a person's", async () => {
  await startAsAlice();
  await addKey({ name: 'bot', kind: 'agent' });
  const [root, broken, key] = [project(STOCK), project(BROKEN), 'bot'];
  const before = [filesOf(root), filesOf(broken), readKeyringLog().head];
  for (const kind of ['agent', 'person']) {
    writeFileSync(keyPath(key), JSON.stringify({ ...JSON.parse(readFileSync(keyPath(key))), kind }));
    for (const attempt of [
      () => admit(root, { key }),
      () => accept(broken, { ...FINDING, key }),
      () => addKey({ name: 'mallory', kind: 'person', key }),
      () => setClaims('bot', { role: 'Manager' }, { key }),
      () => revokeKey('bot', { key }),
    ])
      await expect(attempt()).rejects.toThrow("The key bot is an agent's");
  }
  expect([filesOf(root), filesOf(broken), readKeyringLog().head]).toEqual(before);
});

it('a development key is refused without `dev`, in another folder, and by the keyrings', async () => {
  await startAsAlice();
  const [root, clone] = [project(STOCK), project(STOCK)];
  for (const each of [root, clone]) await admit(each, { dev: true });
  expect(() => openProject(root)).toThrow('counts only with `--dev`');
  expect(await verify(root)).toMatchObject({ verified: false, certificate: null });
  const path = join(root, '.poly/dev.key');
  for (const key of ['dev', path]) await expect(admit(root, { key })).rejects.toThrow('counts only with `--dev`');
  const { publicKey } = JSON.parse(readFileSync(path));
  await expect(addKey({ name: 'carol', kind: 'person', publicKey, cwd: root })).rejects.toThrow('never enters');
  expect(
    openTrust(root)
      .keyrings()
      .keys.map(({ name }) => name),
  ).toEqual(['alice']);
  copyFileSync(join(root, 'poly.cert'), join(clone, 'poly.cert'));
  expect(() => openProject(clone, { dev: true })).toThrow('another development key');
  expect(await admit(clone, { dev: true })).toMatchObject({ admitted: true });
});

it("`dev` never signs as a person, and replaces a person's certificate only for another build", async () => {
  await startAsAlice();
  const root = project(STOCK);
  await expect(admit(root, { dev: true, key: 'alice' })).rejects.toThrow('Leave out `--dev` or `--key`');
  await admit(root);
  expect(await admit(root, { dev: true })).toMatchObject({ signedBy: 'alice', notes: [] });
  edit(root, 'main.poly', 'UNUSED = 1', 'UNUSED = 2');
  const notes = ['replaced the poly.cert that alice signed', 'until you restart it'].map((part) =>
    expect.stringContaining(part),
  );
  expect(await admit(root, { dev: true })).toMatchObject({ signedBy: 'dev', notes });
});

it('a revocation reaches a project that is open, and a new key of that name admits it again', async () => {
  await startAsAlice();
  const { entry } = await addBob();
  const root = project(STOCK);
  await admit(root, { key: 'bob' });
  const { keyrings, openBuild, build: opened } = openProject(root);
  expect(keyrings()).toBe(keyrings());
  await revokeKey('bob');
  expect(keyrings().find(entry.id).revoked).toBe(true);
  expect(() => openBuild(opened.certificate, (path) => opened.files.get(path))).toThrow('bob, whose key is revoked');
  expect(() => openProject(root)).toThrow('revoked');
  await expect(admit(root, { key: 'bob' })).rejects.toThrow('revoked');
  await addBob();
  await admit(root, { key: 'bob' });
  expect(openProject(root).build.digest).toBe(opened.digest);
  writeFileSync(keyringsPath(), '{');
  expect(keyrings).toThrow('cannot be used');
});

it('revoking the person who accepted a finding voids the certificate', async () => {
  await startAsAlice();
  await addBob();
  const root = project(BROKEN);
  await accept(root, { ...FINDING, key: 'bob' });
  expect(await admit(root)).toMatchObject({ admitted: true, signedBy: 'alice' });
  await revokeKey('bob');
  expect(() => openProject(root)).toThrow('The acceptance is signed by bob, whose key is revoked');
  expect(await admit(root)).toMatchObject({ admitted: false });
});

it('CI verifies with public keys alone, and notices keyrings that were swapped', async () => {
  await startAsAlice();
  const [root, outside] = [project(STOCK), join(folderWith({}), 'keyrings.json')];
  const inside = join(root, 'keyrings.json');
  await admit(root);
  const [{ head }] = [inside, outside].map(exportKeyrings);
  expect(read(root, 'keyrings.json')).not.toContain('privateKey');

  vi.stubEnv('XDG_CONFIG_HOME', folderWith({}));
  expect((await verify(root)).problems[0].message).toContain('there are no keyrings here');
  vi.stubEnv('POLY_KEYRINGS', outside);
  expect(await verify(root, { rebuild: true })).toMatchObject({ verified: true });
  symlinkSync(outside, join(root, 'link.json'));
  for (const path of [join(root, 'link.json'), inside]) {
    vi.stubEnv('POLY_KEYRINGS', path);
    await expect(verify(root)).rejects.toThrow('is inside the project');
  }
  vi.stubEnv('POLY_KEYRINGS_PIN', head);
  expect(await verify(root)).toMatchObject({ verified: true });

  vi.stubEnv('POLY_KEYRINGS', undefined);
  await startAsAlice();
  copyFileSync(keyringsPath(), inside);
  vi.stubEnv('POLY_KEYRINGS', inside);
  await expect(verify(root)).rejects.toThrow('not those that POLY_KEYRINGS_PIN names');
});

it('a passphrase comes from a variable or a file, and nothing is signed without the right one', async () => {
  await startAsAlice();
  const root = project(STOCK, {}, { secret: `\ufeff${PASSPHRASE}\r\n` });
  await expect(admit(root, { passphrase: 'wrong' })).rejects.toThrow('not the passphrase of the key alice');
  await expect(addKey({ name: 'bob', kind: 'person', newPassphrase: '' })).rejects.toThrow('needs a passphrase');
  vi.stubEnv('POLY_PASSPHRASE', undefined);
  expect(poly(['admit', root])).toMatchObject({ status: 4, stderr: expect.stringContaining('set POLY_PASSPHRASE') });
  expect([join(root, 'build'), keyPath('bob')].filter(existsSync)).toEqual([]);
  vi.stubEnv('POLY_PASSPHRASE_FILE', join(root, 'secret'));
  expect(await loadSigner(root)).toMatchObject({ name: 'alice', kind: 'person' });
  await expect(loadSigner(root, { key: 'alcie' })).rejects.toThrow('did you mean `alice`?');
});

it('opening a project loads neither the compiler nor the checker', async () => {
  const entryPoints = ['open', 'signer'].map((name) => `packages/poly-api/src/admission/${name}.ts`);
  const { metafile } = await build({
    entryPoints,
    outdir: 'unwritten',
    bundle: true,
    platform: 'node',
    format: 'esm',
    write: false,
    metafile: true,
  });
  const inputs = Object.keys(metafile.inputs);
  expect(inputs).toContain('packages/poly-trust/src/certificate.ts');
  expect(inputs.filter((path) => /poly-(check|lang|ref)\//.test(path))).toEqual([]);
});
