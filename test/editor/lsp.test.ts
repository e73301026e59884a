import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { poly } from '../cli.ts';
import { editorOn } from './editor.ts';
import { BANK, BANK_POLICY, ENDLESS, SHOP, STORE } from './programs.ts';

const BOTH = { 'store.poly': STORE, 'shop.poly': SHOP };
const titles = async (editor, file) =>
  (await editor.ask('codeLens', file)).map(
    ({ range, command }) => `${editor.textAt(editor.uriOf(file), range)}: ${command.title}`,
  );

it.each(['\n', '\r\n', '\r'])(
  'an error shows where it is typed, with lines that end in %j and astral characters',
  async (end) => {
    const editor = await editorOn({});
    await editor.open('new.poly', `\ufeff${STORE}`.replace("left' =", "/* 🧾🧾 */ left' =").replaceAll('\n', end));
    await editor.edit('new.poly', '= rest', '= 𝑟est');
    const [error] = await editor.shown('new.poly', ['PL1001']);
    expect(error.range).toEqual({ start: { line: 16, character: 23 }, end: { line: 16, character: 28 } });
    expect(error).toMatchObject({ severity: 1, message: expect.stringMatching(/no name `𝑟est`\nhint: /) });
    await editor.edit('new.poly', 'let rest', 'let 𝑟est');
    await editor.shown('new.poly', []);
    expect(await editor.quit()).toBe(0);
  },
);

it('a file sees the one that it uses: as it is typed, as it is on disk, and before it is saved', async () => {
  const editor = await editorOn(BOTH);
  await editor.open('shop.poly');
  await editor.open('store.poly');
  await editor.edit('store.poly', 'left - n', 'left - left');
  const [finding] = await editor.shown('shop.poly', ['PL5401']);
  expect(finding.message).toMatch(/buyers\[0\]\.Buy\(\).*shelf <- Take\(n: 1\)/s);
  await editor.close('store.poly');
  await editor.shown('shop.poly', []);
  writeFileSync(join(editor.folder, 'store.poly'), STORE.replaceAll('Take', 'Get'));
  await editor.shown('shop.poly', ['PL1001']);
  rmSync(join(editor.folder, 'store.poly'));
  await editor.diagnostics(editor.uriOf('shop.poly'), ({ diagnostics }) => /no module/.test(diagnostics[0]?.message));
  await editor.open('unsaved.poly', STORE);
  await editor.shown('shop.poly', []);
});

it('each property has its verdict and its witness, which a comment only moves', async () => {
  const editor = await editorOn(BOTH);
  await editor.open('store.poly', STORE.replace('left <= STOCK', 'left > 0'));
  expect(await titles(editor, 'store.poly')).toEqual([
    'Shelf: 3 states, 3 transitions',
    'never-over: broken, in 1 step',
    'sold-out: holds, reached in 1 step',
    'Till: 2 states, 2 transitions',
    'either: holds',
  ]);
  expect((await editor.ask('hover', 'store.poly', 'never-|over')).contents.value).toMatch(
    /broken.*Take\(n: 2\) +left: 2 → 0/s,
  );
  const range = { start: { line: 20, character: 0 }, end: { line: 20, character: 99 } };
  expect(await editor.ask('inlayHint', 'store.poly', undefined, { range })).toMatchObject([
    { label: 'holds, reached in 1 step', tooltip: expect.stringContaining('Take(n: 2)') },
  ]);
  await editor.edit('store.poly', 'enum', '// One.\n// Two.\nenum');
  const first = await editor.diagnostics(editor.uriOf('store.poly'), ({ version }) => version === 2);
  expect(first.diagnostics).toMatchObject([{ code: 'PL3001', range: { start: { line: 21 } } }]);
  await editor.edit('store.poly', 'left > 0', 'left >');
  expect(await titles(editor, 'store.poly')).toContain('either: not checked');
});

it('a policy has its verdicts, and follows its program even while it is closed', async () => {
  const editor = await editorOn({ 'bank.poly': BANK, 'bank.policy.poly': BANK_POLICY });
  const policy = editor.uriOf('bank.policy.poly');
  await editor.open('bank.policy.poly');
  await expect.poll(() => titles(editor, 'bank.policy.poly'), { timeout: 60_000 }).toContain('unsigned: holds');
  const [{ uri }] = await editor.ask('definition', 'bank.policy.poly', 'claims.|senior');
  expect(uri).toBe(editor.uriOf('bank.poly'));
  expect(await editor.ask('completion', 'bank.policy.poly', 'payload.|cents')).toMatchObject([{ label: 'cents' }]);
  await editor.edit('bank.policy.poly', 'else deny', 'else warn');
  await editor.shown('bank.policy.poly', ['PL6503']);
  expect(await titles(editor, 'bank.policy.poly')).toContain('unsigned: broken, in 1 step');
  await editor.close('bank.policy.poly');
  editor.texts['bank.policy.poly'] = BANK_POLICY;
  await editor.diagnostics(policy, ({ diagnostics }) => diagnostics.length === 0);
  await editor.open('bank.poly', BANK.replace('LIMIT = 500', 'LIMIT = 900'));
  await editor.diagnostics(policy, ({ diagnostics }) => diagnostics[0]?.code === 'PL6503');
  const { changes } = await editor.ask('rename', 'bank.poly', 'emit |transfer', { newName: 'wire' });
  expect(editor.applied('bank.policy.poly', changes[policy])).toBe(BANK_POLICY.replace('transfer', 'wire'));
});

it('a long search holds up neither typing nor another machine, and an edit ends it', async () => {
  const editor = await editorOn(
    { 'endless.poly': ENDLESS, ...BOTH },
    { workspace: { codeLens: { refreshSupport: true } } },
  );
  let refreshes = 0;
  editor.connection.onRequest('workspace/codeLens/refresh', () => void refreshes++);
  await editor.open('endless.poly');
  await editor.open('store.poly', STORE.replace('left <= STOCK', 'left > 0'));
  await editor.shown('store.poly', ['PL3001']);
  await editor.edit('store.poly', 'left > 0', 'lft > 0');
  await editor.shown('store.poly', ['PL1001']);
  expect(await titles(editor, 'endless.poly')).toEqual(['Counters: checking…', 'small: checking…']);
  await editor.edit('endless.poly', '% 100', '% 2');
  await expect.poll(() => titles(editor, 'endless.poly'), { timeout: 60_000 }).toContain('small: holds');
  expect(refreshes).toBeGreaterThan(0);
  await editor.edit('endless.poly', '% 2', '% 99');
  expect(await editor.quit()).toBe(0);
});

it('a search that meets a limit gives no verdict', async () => {
  const editor = await editorOn({ 'endless.poly': ENDLESS }, {}, ['--max-states', '50']);
  await editor.open('endless.poly');
  expect(await editor.shown('endless.poly', ['PL3903'])).toMatchObject([{ severity: 2 }]);
  expect(await titles(editor, 'endless.poly')).toEqual([expect.stringMatching(/stopped early$/), 'small: unknown']);
});

it('hover, definition and references follow a name into its own file', async () => {
  const editor = await editorOn(BOTH);
  await editor.open('shop.poly');
  const hover = async (file, marked) =>
    (await editor.ask('hover', file, marked))?.contents.value.replace(/```\w*\n?/g, '');
  expect(await hover('shop.poly', 'shelf.le|ft')).toBe(
    '// What has not been sold.\nleft: 0..100 check 0..STOCK\nfield of Shelf\ndomain: 0..2\n',
  );
  expect(await hover('shop.poly', 'send |shelf')).toMatch(/Ref<store.Shelf>.*domain: 1 stand-in or none/s);
  expect(await hover('shop.poly', "heard|'")).toContain('domain: Yes | No');
  expect(await hover('shop.poly', '<- |Take')).toContain('domain of n: 1..2');
  expect(await hover('store.poly', '= |rest')).toMatch(/let rest = left - n.*type: -2\.\.99/s);
  expect(await hover('shop.poly', 're|quire')).toBeUndefined();

  const places = (found) =>
    found.map(({ uri, range }) => `${editor.fileOf(uri)}:${range.start.line + 1} ${editor.textAt(uri, range)}`);
  expect(places(await editor.ask('definition', 'shop.poly', 'Take(|n'))).toEqual(['store.poly:13 n']);
  expect(places(await editor.ask('definition', 'shop.poly', 'use |store'))).toEqual(['store.poly:1 store']);
  expect(places(await editor.ask('definition', 'shop.poly', '{ shelf: |shelf }'))).toEqual(['shop.poly:16 shelf']);
  expect(
    places(await editor.ask('references', 'shop.poly', 'is |Yes', { context: { includeDeclaration: false } })),
  ).toEqual(['shop.poly:10 Yes', 'shop.poly:20 Yes', 'store.poly:18 Yes']);
});

it('a rename reaches closed files, and one that would collide is refused', async () => {
  const editor = await editorOn(BOTH);
  await editor.open('store.poly');
  expect(
    editor.textAt(editor.uriOf('store.poly'), await editor.ask('prepareRename', 'store.poly', 'never-|over')),
  ).toBe('never-over');
  const { changes } = await editor.ask('rename', 'store.poly', 'on |Take', { newName: 'Sell' });
  expect(Object.entries(changes).map(([uri, edits]) => editor.applied(editor.fileOf(uri), edits))).toEqual(
    [STORE, SHOP].map((text) => text.replaceAll('Take', 'Sell')),
  );
  await expect(editor.ask('rename', 'store.poly', '|left:', { newName: 'last' })).rejects.toThrow(
    'is called `last` already',
  );
  await expect(editor.ask('rename', 'store.poly', '|require', { newName: 'x' })).rejects.toThrow('no name here');
});

it('completion, the outline and formatting work on what is in the editor', async () => {
  const editor = await editorOn(BOTH);
  await editor.open('shop.poly', SHOP.replace('Take(n: 1)', 'Ta'));
  expect(await editor.ask('completion', 'shop.poly', '<- Ta|')).toMatchObject([
    { label: 'Take', detail: 'action Take(n: 1..2)', textEdit: { range: { start: { line: 10, character: 18 } } } },
  ]);
  const outline = (symbols) =>
    symbols.map(({ name, range, children = [] }) => [
      `${name} ${range.start.line + 1}-${range.end.line + 1}`,
      ...outline(children).flat(),
    ]);
  expect(outline(await editor.ask('documentSymbol', 'shop.poly'))).toEqual([
    ['Buyer 5-13', 'shelf 6-6', 'heard 6-6', 'Buy 7-7', 'on Buy 8-12'],
    ['rush 15-21', 'shelf 16-16', 'buyers 17-17', 'counted 20-20'],
  ]);
  expect(await editor.ask('formatting', 'shop.poly')).toBeNull();

  const untidy = STORE.replaceAll('  ', ' ').replaceAll('\n', '\r\n');
  await editor.open('store.poly', untidy);
  const tidy = editor.applied('store.poly', await editor.ask('formatting', 'store.poly'));
  expect([tidy === untidy, tidy]).toEqual([false, poly(['fmt', '-'], { input: untidy }).stdout]);
});

it('the server survives a bad message, and leaves when its editor does', async () => {
  const editor = await editorOn(BOTH);
  const bytes = Buffer.from('Content-Length: 2\r\n\r\n{]content-length: 4\r\nContent-Type: x\r\n\r\nnull');
  for (const byte of bytes) await new Promise((written) => editor.server.stdin.write(Buffer.of(byte), written));
  await editor.open('endless.poly', ENDLESS);
  await expect(editor.ask('nothing', 'shop.poly')).rejects.toThrow('Unhandled method');
  expect(await editor.ask('hover', 'gone.poly', undefined, { position: { line: 9, character: 9 } })).toBeNull();
  editor.server.stdin.end();
  expect(await once(editor.server, 'exit')).toEqual([1, null]);
  expect(poly(['lsp', '--stdio', '--clientProcessId=1'], { input: 'hello\r\n\r\n' })).toMatchObject({
    status: 4,
    stdout: '',
    stderr: expect.stringContaining('for an editor'),
  });
});

it('the server answers nothing before `initialize` or after `shutdown`', () => {
  const textDocument = { uri: 'untitled:a', languageId: 'poly', version: 1, text: 'module' };
  const outline = { method: 'textDocument/documentSymbol', params: { textDocument } };
  const open = { method: 'textDocument/didOpen', params: { textDocument } };
  const initialize = { method: 'initialize', params: { capabilities: {} } };
  const input = [
    ...[open, { id: 1, ...outline }, { id: 2, ...initialize }, { id: 3, ...initialize }, { id: 4, ...outline }],
    ...[{ id: 5, method: 'shutdown' }, open, { id: 6, ...outline }, { id: 7, method: 'shutdown' }, { method: 'exit' }],
  ]
    .map((message) => JSON.stringify({ jsonrpc: '2.0', ...message }))
    .map((body) => `Content-Length: ${body.length}\r\n\r\n${body}`);
  const { status, stdout } = poly(['lsp', '--stdio'], { input: input.join('') });
  const [, ...bodies] = stdout.split(/Content-Length: \d+\r\n\r\n/);
  const answers = bodies
    .map((body) => JSON.parse(body))
    .map(({ id, method, error }) => [id ?? method, error?.code ?? 'ok']);
  expect(Object.fromEntries(answers)).toEqual({
    1: -32002,
    2: 'ok',
    3: -32600,
    4: 'ok',
    5: 'ok',
    6: -32600,
    7: -32600,
  });
  expect(status).toBe(0);
});
