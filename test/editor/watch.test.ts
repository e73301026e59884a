import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import { check } from '@poly-lang/api';
import { expect, it, onTestFinished } from 'vitest';
import { folderWith, PLAIN_ENV, POLY, poly } from '../cli.ts';
import { BANK, BANK_POLICY, ENDLESS, SHOP, STORE } from './programs.ts';

function watching(files, args = [], options = {}) {
  const cwd = folderWith(files);
  const child = spawn(process.execPath, [POLY, 'check', '--watch', '--json', ...args], { cwd, env: PLAIN_ENV });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const at = (file) => join(cwd, file);
  return {
    child,
    at,
    /** As many editors do it. */
    save(file, text) {
      writeFileSync(at('.saving'), text);
      renameSync(at('.saving'), at(file));
    },
    /** Reads on until it says what a fresh check does. Gives what it searched on the way. */
    async caughtUp() {
      const paths = args.filter((arg) => !/^--|=/.test(arg));
      const result = await check(paths.length > 0 ? paths : '.', { cwd, ...options }).catch(({ message }) => ({
        error: message,
      }));
      const fresh = JSON.parse(JSON.stringify(result));
      const all = [];
      for (;;) {
        const { searched = [], ...said } = JSON.parse((await lines.next()).value);
        all.push(...searched);
        if (isDeepStrictEqual(said, fresh)) return all.sort();
      }
    },
  };
}

it('an edit redoes what it changes and what uses that, and no more', async () => {
  let store = STORE.replace('left <= STOCK', 'left > 0');
  const { save, caughtUp, child } = watching({ 'store.poly': store, 'shop.poly': SHOP });
  function edit(old, text) {
    store = store.replace(old, text);
    save('store.poly', store);
    return caughtUp();
  }
  expect(await caughtUp()).toEqual(['shop.Buyer', 'shop.rush', 'store.Shelf', 'store.Till']);
  expect(await edit('enum', '// The findings move down.\n\nenum')).toEqual([]);
  expect(await edit(/\n +/g, '\r\n\t')).toEqual([]);
  expect(await edit("open' = !open", "open' = true")).toEqual(['store.Till']);
  expect(await edit('left - n', 'left - left')).toEqual(['shop.rush', 'store.Shelf']);
  expect(await edit('machine Till', 'machine Till Till')).toEqual([]);
  expect(await edit('Till Till', 'Till')).toEqual([]);
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([1, null]);
});

it('a policy is judged again when it changes, or its program does', async () => {
  const { save, caughtUp } = watching({ 'bank.poly': BANK }, ['bank.poly']);
  await caughtUp();
  const edits = [
    ['bank.policy.poly', BANK_POLICY, ['bank.Desk', 'bank.rules.limits']],
    ['bank.policy.poly', BANK_POLICY.replace('deny', 'warn'), ['bank.rules.limits']],
    ['bank.policy.poly', `// Moved.\n${BANK_POLICY.replace('deny', 'warn')}`, []],
    ['bank.poly', BANK.replace("paid' = true", "paid' = !paid"), ['bank.Desk', 'bank.rules.limits']],
  ];
  for (const [file, text, searched] of edits) {
    save(file, text);
    expect(await caughtUp()).toEqual(searched);
  }
});

it('it follows files and folders that come, go and break', async () => {
  const { save, caughtUp, at } = watching({ 'poly.json': '{}', 'app/shop.poly': SHOP }, ['app']);
  const steps = [
    () => {},
    () => {
      mkdirSync(at('lib/deep'), { recursive: true });
      writeFileSync(at('lib/deep/store.poly'), STORE);
    },
    () => writeFileSync(at('lib/deep/store.poly'), STORE.replace('left - n', 'left - left')),
    () => rmSync(at('poly.json')),
    () => symlinkSync(at('lib/deep/store.poly'), at('app/link.poly')),
    () => save('lib/deep/store.poly', STORE),
    () => save('app/bad.poly', Buffer.from([0, 1, 2, 0, 0, 255])),
    () => renameSync(at('app'), at('away')),
    () => mkdirSync(at('app')),
    () => save('app/store.poly', STORE),
  ];
  const searched = [];
  for (const step of steps) {
    step();
    searched.push(...(await caughtUp()));
  }
  expect(searched.filter((name) => name === 'shop.rush')).toHaveLength(2);
});

it('a newer edit cancels a search that would never end', async () => {
  const { save, caughtUp } = watching({ 'a.poly': ENDLESS.replace('% 100', '% 2') }, ['a.poly']);
  await caughtUp();
  save('a.poly', ENDLESS);
  await new Promise((resume) => setTimeout(resume, 300));
  save('a.poly', ENDLESS.replace('% 100', '% 3'));
  expect(await caughtUp()).toEqual(['endless.Counters']);
});

it("it takes a check's options, and refuses what it cannot do", async () => {
  const options = { set: { STOCK: '9' }, maxStates: 4 };
  const { caughtUp } = watching({ 'store.poly': STORE }, ['--set', 'STOCK=9', '--max-states=4'], options);
  expect(await caughtUp()).toEqual(['store.Shelf', 'store.Till']);
  const cwd = folderWith({ 'store.poly': STORE });
  const statuses = [['--sarif'], ['--set', 'NONE=1'], ['stor.poly']].map(
    (args) => poly(['check', '--watch', ...args], { cwd }).status,
  );
  expect(statuses).toEqual([64, 64, 4]);
});

it('a person reads what a plain check prints', async () => {
  const cwd = folderWith({ 'store.poly': STORE });
  const child = spawn(process.execPath, [POLY, 'check', '--watch'], { cwd, env: PLAIN_ENV });
  onTestFinished(() => void child.kill());
  let said = '';
  while (!said.includes('Searched')) said = String(await once(child.stdout, 'data'));
  expect(said.replace(/^Still searching .*\n\n.*\n\n/gm, '')).toBe(
    `${poly(['check'], { cwd }).stdout}\nSearched store.Shelf, store.Till. Watching for changes; Ctrl-C ends it.\n\n`,
  );
});

it('a long search holds back no error in another file, and there is no verdict until it ends', async () => {
  const cwd = folderWith({ 'endless.poly': ENDLESS, 'store.poly': STORE });
  const child = spawn(process.execPath, [POLY, 'check', '--watch', '--threads=1'], { cwd, env: PLAIN_ENV });
  onTestFinished(() => void child.kill());
  let said = '';
  child.stdout.on('data', (text) => {
    said += text;
  });
  async function afterSaving(text, expected) {
    said = '';
    writeFileSync(join(cwd, 'store.poly'), text);
    await expect.poll(() => said, { timeout: 30_000 }).toMatch(expected);
    expect(said).not.toMatch(/CLEAN|FINDINGS|REFUSED/);
  }
  await afterSaving(STORE.replace('left - n', 'lft - n'), /`lft`.*\n\nStill searching endless.Counters\./s);
  await afterSaving(STORE.replace('left <= STOCK', 'left > 0'), /never-over is broken/);
  await afterSaving(STORE, /^Still searching endless.Counters/);
});
