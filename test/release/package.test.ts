import { appendFileSync, cpSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { admit, load, verify } from '@poly-lang/api';
import { COMMANDS } from '@poly-lang/api/commands';
import { expect, it, vi } from 'vitest';
import { keyringsPath, readKeyringLog } from '../../packages/poly-api/src/admission/keyring-file.ts';
import { filesOf, PASSPHRASE, poly, project, startAsAlice, withOwnConfiguration } from '../admission/projects.ts';
import { folderWith } from '../cli.ts';
import { call } from '../serve/client.ts';
import { until } from '../serve/project.ts';
import { packageOf, serving, stampsOf } from './packages.ts';

withOwnConfiguration();

const DOOR = `module shop
service machine Door {
  state { ringing: bool = false, rung: bool = false }
  action Ring()
  action Rang(heard: bool)
  effect ring() { kind "door.ring" labels { write:store } ok -> Rang(heard: true) failed -> Rang(heard: false) }
  on Ring { require !ringing else reject "ringing" ringing' = true emit ring() }
  on Rang(heard) { ringing' = false rung' = heard }
}
`;

async function admitted(more = {}, options = {}) {
  const files = { 'ring.ts': 'export default async () => ({});\n', 'notes.txt': 'not bound' };
  const root = project(DOOR, { effects: { 'door.ring': { handler: 'ring.ts' } }, ...more }, files);
  expect(await admit(root, options)).toMatchObject({ admitted: true });
  return root;
}

async function packaged() {
  await startAsAlice();
  const state = folderWith({});
  vi.stubEnv('XDG_STATE_HOME', state);
  const source = await admitted();
  const made = packageOf(source);
  expect(made).toMatchObject({ status: 0, stderr: '' });
  return { ...made, source, state };
}

function refusalOf(source, more) {
  const { status, stderr, out } = packageOf(source, more);
  expect([status, existsSync(out)]).toEqual([1, false]);
  expect(stderr).toMatch(/^error: shop cannot be packaged:\n/);
  return stderr;
}

it('a package is refused, with the reason, unless its files are those that were admitted', async () => {
  await startAsAlice();
  const source = await admitted();
  const refusalAfter = (change) => {
    const copy = folderWith({});
    cpSync(source, copy, { recursive: true });
    change(copy);
    return refusalOf(copy);
  };
  const changed = ['main.poly', 'poly.json', 'ring.ts', 'build/machines/shop.Door.js'];
  const refusal = refusalAfter((copy) => changed.map((path) => appendFileSync(join(copy, path), '\n')));
  for (const path of changed) expect(refusal).toContain(`  ${path} is not the file that was admitted`);
  expect(refusalAfter((copy) => rmSync(join(copy, 'poly.cert')))).toContain('There is no poly.cert in the project');
  expect(refusalAfter((copy) => rmSync(join(copy, 'build'), { recursive: true }))).toMatch(/is missing.*`git add`/s);
  expect(refusalAfter((copy) => writeFileSync(join(copy, 'more.poly'), ''))).toContain('more.poly was added');
});

it('a package is refused unless a person in the given keyrings signed it', async () => {
  await startAsAlice();
  const [source, keyrings] = [await admitted(), keyringsPath()];
  expect(refusalOf(await admitted({}, { dev: true }))).toContain('signed by a development key');
  expect(refusalOf(source, { keyringsPin: '0'.repeat(64) })).toContain('not those that `keyringsPin` names');
  expect(refusalOf(source, { keyrings: join(source, 'notes.txt') })).toContain('cannot be used');
  expect(packageOf(source, { keyringsPin: readKeyringLog(keyrings).head, rebuild: true }).status).toBe(0);

  vi.stubEnv('XDG_CONFIG_HOME', folderWith({}));
  await startAsAlice();
  expect(refusalOf(source)).toContain('that key is not in the keyrings');
});

it('a package is refused if it would have to hold a secret', async () => {
  await startAsAlice();
  const source = await admitted({
    effects: { 'door.ring': { handler: 'ring.ts', credentials: ['bell'] } },
    credentials: { bell: { file: 'notes.txt' } },
  });
  expect(refusalOf(source)).toContain('The credential bell is read from notes.txt');
});

it('a package holds only what is bound, serves and takes commands, and writes nothing in itself', async () => {
  const { out, bin, folder, source, state, command } = await packaged();
  const bound = (await verify(source)).certificate.files;
  expect(Object.keys(filesOf(folder))).toEqual([...bound, 'poly.cert'].sort());
  const before = stampsOf(out);

  const server = await serving(bin, ['--port', '0']);
  expect(server).toMatchObject({ event: 'listening', store: join(state, 'poly/shop/store.db'), dev: false });
  expect(command('send', 'Door/front', 'Ring')).toMatchObject({ status: 0, stderr: '' });
  const token = command('token').stdout.trim();
  const [{ id }] = JSON.parse(command('ls', '--json').stdout).instances;
  await until(async () =>
    expect((await call(server.url, 'GET', `/v1/instances/${id}`, { token })).json.state).toMatchObject({ rung: true }),
  );
  expect(await server.stop()).toBe(0);
  for (const words of ['verify', 'ledger verify', 'ledger show Door/front', 'upgrade --dry-run', 'reconcile'])
    expect(command(...words.split(' ')), words).toMatchObject({ status: 0, stderr: '' });
  expect(command('ledger', 'export', '--out', 'events.jsonl').status).toBe(0);
  expect(existsSync(join(out, '../events.jsonl'))).toBe(true);

  const rt = await load(folder, { onNotice() {} });
  expect(await rt.get(id).finally(() => rt.close())).toMatchObject({ state: { rung: true } });

  for (const words of ['--dev', 'run --dev', 'admit', 'fmt', 'ls elsewhere', 'show Door/front --dir elsewhere'])
    expect(command(...words.split(' ')).status, words).toBe(64);
  expect(command('--help').stdout).toMatch(/Usage: shop \[COMMAND\].*\n {2}ledger verify /s);
  expect(command('ledger', 'show', '--help').stdout).toContain('Usage: shop ledger show INSTANCE [OPTIONS]');
  expect(stampsOf(out)).toEqual(before);
  expect(readdirSync(join(state, 'poly/shop'))).toContain('anchor');
});

it("a package trusts the server's keyrings, so a revocation stops it", async () => {
  const { bin, command } = await packaged();
  const server = await serving(bin, ['run', '--port', '0']);
  const { id } = JSON.parse(command('create', 'Door/front', '--json').stdout);
  expect(poly(['keys', 'add', 'bob'], { env: { POLY_NEW_PASSPHRASE: PASSPHRASE } }).status).toBe(0);
  const token = command('token', '--key', 'bob').stdout.trim();
  const ring = () => call(server.url, 'POST', `/v1/instances/${id}/actions/Ring`, { token, body: {} });
  expect((await ring()).status).toBe(200);

  expect(command('keys', 'revoke', 'alice', '--key', 'bob').status).toBe(0);
  await until(async () => expect(JSON.stringify((await ring()).json)).toContain('revoked'));
  await server.stop();
  expect(command('--port', '0')).toMatchObject({ status: 4, stderr: expect.stringContaining('revoked') });
  vi.stubEnv('XDG_CONFIG_HOME', folderWith({}));
  expect(command('--port', '0')).toMatchObject({ status: 4, stderr: expect.stringContaining('no keyrings') });
});

it('each command on a store takes its folder in a way that a package can give', () => {
  const has = ({ options }, name) => options.some((option) => option.name === name);
  const lacking = COMMANDS.filter(
    (command) => has(command, 'store') && !has(command, 'dir') && !command.operands.usage.startsWith('[DIR]'),
  );
  expect(lacking.map(({ name }) => name)).toEqual([]);
});
