import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS } from '@poly-lang/api/commands';
import { expect, it, vi } from 'vitest';
import { OFFERS } from '../../packages/poly-agent/src/mcp/commands/offered.ts';
import { commandTools } from '../../packages/poly-agent/src/mcp/commands/tools.ts';
import { resultOf } from '../../packages/poly-agent/src/mcp/tool.ts';
import { poly, REFUND, read, withOwnConfiguration } from '../admission/projects.ts';
import { folderWith, POLY } from '../cli.ts';
import { connect } from './client.ts';

withOwnConfiguration();

const ENDLESS = `module big
service machine Counter {
  state { a: 0..9999 = 0, b: 0..9999 = 0 }
  action A()
  action B()
  on A { a' = (a + 1) % 10000 }
  on B { b' = (b + 1) % 10000 }
  invariant small: a + b < 20000
}
`;
const LOG = ['case,activity', ...[...Array(40).keys()].flatMap((id) => [`${id},Open`, `${id},Close`])].join('\n');

it('an agent starts a program, breaks it, learns why, mends it and grades it', async () => {
  const root = folderWith({
    'broken/desk.poly': REFUND.replace('    once per order\n', '').replace('module ', 'module    '),
  });
  const { call, names, faults } = await connect(['mcp', root]);
  expect(await names()).toEqual(['check', 'grade', 'explain', 'format', 'new', 'mine', 'audit']);
  expect(await call('new', { dir: 'lease', seed: 'lease' })).toMatchObject({
    isError: false,
    json: { verdict: 'CLEAN' },
  });

  const broken = await call('check', { paths: ['broken'] });
  const printed = (...flags) => poly(['check', 'broken', ...flags], { cwd: root }).stdout;
  expect(broken).toEqual({ isError: false, text: printed().trimEnd(), json: JSON.parse(printed('--json')) });
  expect(broken.json.verdict).toBe('FINDINGS');
  const { code } = broken.json.diagnostics[0];
  expect(await call('explain', { code })).toMatchObject({ json: { code } });

  expect((await call('format', { paths: ['broken'], check: true })).json.files[0].status).toBe('unformatted');
  expect((await call('format', { paths: ['broken'], check: false })).json.files[0].status).toBe('formatted');
  expect(read(root, 'broken/desk.poly')).toContain('module refunds');
  expect((await call('grade', { paths: ['lease'], min: 50 })).json.verdict).toBe('CLEAN');
  expect(faults).toEqual([]);
});

it('it mines a log, and audits a folder', async () => {
  const root = folderWith({ 'log.csv': LOG, Dockerfile: 'FROM node:20\n' });
  const { call } = await connect(['mcp'], { cwd: root });
  expect(await call('mine', { log: 'log.csv', out: 'mined', 'file-order': true })).toMatchObject({
    json: { cases: 40 },
  });
  expect(read(root, 'mined/mined.poly')).toContain('machine');
  expect(await call('audit', { 'lock-only': true })).toMatchObject({ isError: false, json: { verdict: 'FINDINGS' } });
});

it('the language guide is a resource, and is among the files that a release and the Nix build take', async () => {
  const { client } = await connect(['mcp', folderWith({})], { options: { versionNegotiation: { mode: 'auto' } } });
  const [{ uri }] = (await client.listResources()).resources;
  expect((await client.readResource({ uri })).contents[0].text).toBe(readFileSync('docs/language.md', 'utf8'));
  expect(JSON.parse(readFileSync('dist/pins.json', 'utf8')).files.map(({ path }) => path)).toContain(
    'docs/language.md',
  );
});

it('a wrong argument is named, with the fix', async () => {
  const { call } = await connect(['mcp', folderWith({})]);
  for (const [tool, args, message] of [
    ['check', { path: ['a'] }, 'did you mean `paths`?'],
    ['check', { paths: 'a' }, '`paths` must be a list of strings'],
    ['check', { watch: true }, 'no argument `watch`'],
    ['check', { timeout: 'soon' }, 'such as 500ms'],
    ['audit', { 'write-baseline': 'poly.json' }, 'no argument `write-baseline`'],
    ['mine', {}, '`log` is needed'],
    ['new', { description: 'a till' }, '`dir` is needed'],
  ])
    expect(await call(tool, args)).toMatchObject({ isError: true, text: expect.stringContaining(message) });
});

it('a command for a person alone is not offered, and cannot be called', async () => {
  const { call } = await connect(['mcp', folderWith({})]);
  const theirs = COMMANDS.filter(({ personOnly }) => personOnly).map(({ name }) => name);
  expect(theirs).toEqual(expect.arrayContaining(['admit', 'accept', 'approve', 'grant', 'resolve']));
  expect(OFFERS.filter(({ command }) => theirs.includes(command))).toEqual([]);
  for (const name of theirs) await expect(call(name)).rejects.toThrow('not found');
  const changed = COMMANDS.map((command) => ({ ...command, personOnly: command.name !== 'explain' }));
  expect(commandTools('/', changed, null).map(({ name }) => name)).toEqual(['explain']);
});

it('long checks block nothing, tell their progress, and give up their threads when cancelled', async () => {
  const { call } = await connect(['mcp', folderWith({ 'big.poly': ENDLESS })]);
  const cancel = new AbortController();
  let onprogress = () => {};
  const progress = new Promise((resolve) => {
    onprogress = resolve;
  });
  const check = () => call('check', { threads: 1 }, { signal: cancel.signal, onprogress }).catch(() => 'cancelled');
  const checks = [check()];
  expect((await progress).message).toMatch(/Counter: [\d,]+ states/);
  expect((await call('explain', { code: 'PL4001' })).isError).toBe(false);
  // As many as there are threads, so that the last call is answered only if one has ended.
  checks.push(...Array.from({ length: 7 }, check));
  const last = call('explain', { code: 'PL4001' });
  cancel.abort();
  expect(new Set(await Promise.all(checks))).toEqual(new Set(['cancelled']));
  expect((await last).isError).toBe(false);
});

it('to cancel a draft ends the drafter', async () => {
  const root = folderWith({
    'drafter.cjs': `#!${process.execPath}\nrequire('fs').writeFileSync(process.argv[2], String(process.pid));\nsetTimeout(() => {}, 60_000);\n`,
  });
  chmodSync(join(root, 'drafter.cjs'), 0o755);
  expect(poly(['pins', 'tool', 'drafter', join(root, 'drafter.cjs'), '--', join(root, 'pid')]).status).toBe(0);
  const { call } = await connect(['mcp', root]);
  const cancel = new AbortController();
  const draft = call('new', { dir: 'till', description: '--list' }, { signal: cancel.signal });
  await expect.poll(() => existsSync(join(root, 'pid')) && read(root, 'pid'), { timeout: 30_000 }).toMatch(/\d/);
  const probe = () => process.kill(Number(read(root, 'pid')), 0);
  expect(probe()).toBe(true);
  cancel.abort();
  await expect(draft).rejects.toThrow();
  await vi.waitFor(() => expect(probe).toThrow('ESRCH'), { timeout: 30_000 });
});

it('a huge result keeps its verdict, and says what it left out', () => {
  const json = { verdict: 'FINDINGS', exceptions: Array(200_000).fill('a long one') };
  const { content, structuredContent } = resultOf({ text: `${'x'.repeat(300_000)}\nFINDINGS`, json, isError: false });
  expect(structuredContent).toEqual({ verdict: 'FINDINGS', leftOut: ['exceptions'] });
  expect(content[0].text).toMatch(/^x{50000}\n\[200,009 characters are left out.*\nx+\nFINDINGS$/);
});

it('it ends when its input does, even in a check, having printed only the protocol', async () => {
  const server = spawn(process.execPath, [POLY, 'mcp', folderWith({ 'big.poly': ENDLESS })]);
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  let printed = '';
  server.stdout.on('data', (chunk) => {
    printed += chunk;
    if (printed.includes('notifications/progress')) server.stdin.end();
  });
  server.stdin.write('not JSON\n');
  send({ id: 1, method: 'initialize', params });
  send({ id: 2, method: 'tools/call', params: { name: 'check', arguments: {}, _meta: { progressToken: 1 } } });
  expect(await once(server, 'close')).toEqual([0, null]);
  for (const line of printed.trim().split('\n')) expect(JSON.parse(line).jsonrpc).toBe('2.0');
});
