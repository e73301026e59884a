import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { admit, build, verify } from '@poly-lang/api';
import { analyze } from '@poly-lang/lang';
import { lower } from '@poly-lang/lower';
import { bindFiles, signCertificate, verifyCertificate } from '@poly-lang/trust';
import { expect, it } from 'vitest';
import { openProject } from '../../packages/poly-api/src/admission/open.ts';
import { loadSigner } from '../../packages/poly-api/src/admission/signer.ts';
import { folderWith } from '../cli.ts';
import { edit, filesOf, poly, project, REFUND, read, STOCK, settings, withOwnConfiguration } from './projects.ts';

withOwnConfiguration();

const DEV = { dev: true };
const HANDLED = {
  'main.poly': STOCK,
  'desk/rückgabe.poly': REFUND.replace('Desk', 'Büro'),
  'handlers/ship.ts': 'export default async (data: unknown): Promise<unknown> => data;\n',
  'poly.json': settings({ effects: { 'orders.ship': { handler: 'handlers/ship.ts' } } }),
};

async function admitted(root) {
  expect(await admit(root, DEV)).toMatchObject({ admitted: true });
  return root;
}

it('one changed byte in any bound file is refused by name, and so is its absence', async () => {
  const root = await admitted(folderWith(HANDLED));
  const paths = [...openProject(root, DEV).build.files.keys()];
  expect(paths).toEqual([
    'build/handlers/handlers/ship.ts.js',
    expect.stringMatching(/^build\/machines\/refunds\.B_ro-\w{8}\.js$/),
    ...['build/machines/shop.Stock.js', 'build/manifest.json', 'build/poly.sha256', 'build/stdlib.json'],
    ...['desk/rückgabe.poly', 'handlers/ship.ts', 'main.poly', 'poly.json'],
  ]);
  for (const path of paths) {
    const bytes = readFileSync(join(root, path));
    writeFileSync(join(root, path), bytes.with(bytes.length >> 1, bytes[bytes.length >> 1] ^ 1));
    expect(() => openProject(root, DEV)).toThrow(`${path} is not the file that was admitted`);
    expect(await verify(root, DEV)).toMatchObject({ verified: false, problems: [{ path }] });
    rmSync(join(root, path));
    expect(() => openProject(root, DEV)).toThrow(`${path} is missing`);
    writeFileSync(join(root, path), bytes);
  }
  expect(await verify(root, { ...DEV, rebuild: true })).toMatchObject({ verified: true, rebuilt: true });
});

it('one changed byte in the certificate is refused', async () => {
  const root = await admitted(project(STOCK));
  const bytes = readFileSync(join(root, 'poly.cert'));
  for (let at = 0; at < bytes.length; at += 37) {
    writeFileSync(join(root, 'poly.cert'), bytes.with(at, bytes[at] ^ 1));
    expect(() => openProject(root, DEV)).toThrow(expect.objectContaining({ name: 'Failure' }));
  }
});

it('what is opened keeps the bytes that were hashed, and the module is the lowered one', async () => {
  const root = await admitted(project(STOCK));
  const { files, manifest } = openProject(root, DEV).build;
  writeFileSync(join(root, manifest.machines[0].module), 'changed');
  expect(String(files.get(manifest.machines[0].module))).toBe(lower(analyze(STOCK).machines[0]).source);
});

it('a file that changes during the check is bound as it was checked', async () => {
  const root = project(STOCK, {}, { 'refund.poly': REFUND });
  // It is asked whether the check was interrupted, which is after the files are read.
  const signal = {
    get aborted() {
      writeFileSync(join(root, 'refund.poly'), 'module refunds');
      return false;
    },
  };
  expect((await admit(root, { ...DEV, signal })).checked).toHaveLength(2);
  expect(() => openProject(root, DEV)).toThrow('refund.poly is not the file that was admitted');
  writeFileSync(join(root, 'refund.poly'), REFUND);
  expect(await verify(root, DEV)).toMatchObject({ verified: true });
});

it('line ends that git converted are named as the cause', async () => {
  const root = await admitted(project(STOCK));
  edit(root, 'main.poly', /\n/g, '\r\n');
  expect(() => openProject(root, DEV)).toThrow(/main.poly had its line ends changed to CRLF, as git.*-text/);
});

it('verify reports a program that was added', async () => {
  const root = await admitted(project(STOCK));
  writeFileSync(join(root, 'extra.poly'), REFUND);
  expect((await verify(root, DEV)).problems).toEqual([
    { path: 'extra.poly', message: expect.stringContaining('added') },
  ]);
});

it('only a rebuild finds a signed module that the source does not give', async () => {
  const root = await admitted(project(STOCK));
  const { build: opened, keyrings } = openProject(root, DEV);
  const path = 'build/machines/shop.Stock.js';
  edit(root, path, /$/, '// more');
  const { body } = verifyCertificate(opened.certificate, { project: 'shop', keyrings: keyrings() });
  const subject = bindFiles(new Map([...opened.files, [path, readFileSync(join(root, path))]]));
  writeFileSync(join(root, 'poly.cert'), signCertificate(await loadSigner(root, DEV), 'shop', { ...body, subject }));
  expect(await verify(root, DEV)).toMatchObject({ verified: true });
  expect(await verify(root, { ...DEV, rebuild: true })).toMatchObject({ verdict: 'FINDINGS', problems: [{ path }] });
});

it('a rebuild that is cut short verifies nothing', async () => {
  const result = await verify(await admitted(project()), { ...DEV, rebuild: true, maxStates: 3 });
  expect(result).toMatchObject({ verdict: 'INCONCLUSIVE', verified: false });
});

it('a build is the same bytes in another folder, time zone, locale and number of threads, and needs no key', () => {
  const [here, there] = [folderWith(HANDLED), folderWith(Object.fromEntries(Object.entries(HANDLED).reverse()))];
  expect(poly(['build', '--threads', '1'], { cwd: here, env: { TZ: 'UTC', LC_ALL: 'C' } }).status).toBe(0);
  expect(poly(['build', there, '--threads', '3'], { env: { TZ: 'Asia/Tokyo', LC_ALL: 'tr_TR.UTF-8' } }).status).toBe(0);
  expect(Object.keys(filesOf(here))).toContain('build/manifest.json');
  expect(filesOf(there)).toEqual(filesOf(here));
});

it('admitting the same build again changes no file', async () => {
  const root = await admitted(project(STOCK));
  const before = filesOf(root);
  expect(filesOf(await admitted(root))).toEqual(before);
});

const USER =
  "module user use parts service machine M { state { size: parts.Size = Small } action A() on A { size' = Large } }";
const PARTS = 'module parts enum Size { Small, Large }';

it.each([
  ['above the project', { 'poly.json': '{}', 'parts.poly': PARTS }],
  ['in a project inside it', { 'app/inner/poly.json': '{}', 'app/inner/parts.poly': PARTS }],
  ['in a hidden folder', { 'app/.old/parts.poly': PARTS }],
])('`use` does not reach a module %s', async (_, files) => {
  const root = join(folderWith({ 'app/user.poly': USER, 'app/poly.json': settings(), ...files }), 'app');
  expect(await build(root)).toMatchObject({ built: false, diagnostics: [{ code: 'PL1001', subject: 'parts' }] });
});

it('a used module is bound, even through a link', async () => {
  const [root, outside] = [project(USER), folderWith({ 'parts.poly': PARTS })];
  symlinkSync(join(outside, 'parts.poly'), join(root, 'parts.poly'));
  await admitted(root);
  edit(outside, 'parts.poly', 'Large', 'Large, Huge');
  expect(() => openProject(root, DEV)).toThrow('parts.poly is not the file that was admitted');
});

it("a build removes its own old files from build/, mends them, and leaves another tool's alone", async () => {
  const root = project(STOCK, {}, { 'build/app.js': 'mine', 'build/machines/notes.js': 'mine' });
  await build(root);
  edit(root, 'main.poly', 'Stock', 'Shelf');
  edit(root, 'build/manifest.json', '{', '[');
  await build(root);
  expect(filesOf(join(root, 'build'))).toMatchObject({ 'app.js': 'mine', 'machines/notes.js': 'mine' });
  expect(JSON.parse(read(root, 'build/manifest.json')).machines[0].name).toBe('shop.Shelf');
  expect(existsSync(join(root, 'build/machines/shop.Stock.js'))).toBe(false);
});

it("a build writes nothing where another tool's file, or a folder, is in the way", async () => {
  const root = project(STOCK, {}, { 'build/manifest.json': '{ "name": "web app" }' });
  const before = filesOf(root);
  await expect(build(root)).rejects.toThrow('build/manifest.json is in the way');
  expect(filesOf(root)).toEqual(before);
  const other = project(STOCK);
  mkdirSync(join(other, 'build/stdlib.json'), { recursive: true });
  await expect(build(other)).rejects.toThrow('it is not a plain file');
  await expect(build(project(STOCK, {}, { build: 'a script' }))).rejects.toThrow(
    'a file is in the place of its folder',
  );
});
