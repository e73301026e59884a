// What meets a user who comes back: lost variables, a server that outlives an admission, and slips of the hand.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { checkSource } from '@poly-lang/api';
import { openAnchorFolder } from '@poly-lang/run';
import { expect, it, onTestFinished } from 'vitest';
import { openDatabase } from '../packages/poly-api/src/running/places.ts';
import { folderWith, poly } from './cli.ts';
import { CLEAN_ENV, makeProject, until } from './serve/project.ts';

const TRANSFER =
  'kind "bank.transfer" labels { egress:external } class reversible targets { egress: "https://payments.example.com/t" }';
const CARD = `module gift
service machine Card {
  state { open: bool = true }
  action Capture(cents: 1..500 check 1..4)
  effect settle(cents: int) { ${TRANSFER} }
  effect refund(cents: int) { ${TRANSFER} }
  on Capture(cents) {
    require open else reject "closed"
    open' = false
    emit settle(cents)
    emit refund(cents)
  }
}`;
const POLICY = `module gift.controls
policy limits {
  scope "gift"
  obligation large "A person looks." rule { require effect.payload.cents <= 1 else escalate }
}`;
const SETTINGS = '{ "format": 1, "project": "gift" }';

async function ranOn(root: string, ...runs: [project: string, address: string][]): Promise<void> {
  const anchors = await openAnchorFolder(join(root, '.poly/anchor'));
  for (const [at, [project, address]] of runs.entries())
    await anchors.write({
      format: 1,
      project,
      address,
      at,
      store: 's',
      epoch: 'e',
      worker: `w${at}`,
      attempts: 0,
      root: null,
    });
}

it('the default store is refused once the project has moved to another, and only then', async () => {
  const root = folderWith({ 'poly.json': SETTINGS });
  const open = async (store?: string) => (await openDatabase(root, store)).close();
  await ranOn(root, ['other', 'postgres://db/other']);
  await open();
  await ranOn(root, ['gift', '/before/the/move/.poly/store.db']);
  await open();
  await ranOn(root, ['gift', join(root, '.poly/store.db')], ['gift', 'postgres://db/gift']);
  await expect(open()).rejects.toThrow('last ran on postgres://db/gift. Name that one');
  await open(join(root, '.poly/store.db'));
});

it.each([
  'postgres//ann:secret@db/shop',
  'postgres//db/shop',
  '"postgres://ann:secret@db/shop"',
  ' postgres://db/shop',
  'ann:secret@db/shop',
  'ann@localhost/shop',
  '$DATABASE_URL',
])('%s is not taken for the name of a file', async (store) => {
  await expect(openDatabase(folderWith({}), store, { mustExist: true })).rejects.toThrow(/and this is neither\.$/);
});

it('a command in the wrong folder names the project that is near', () => {
  const home = folderWith({ 'gift/poly.json': SETTINGS, 'gift/handlers/a.js': '' });
  for (const [command, cwd] of [
    ['inbox', home],
    ['run', join(home, 'gift/handlers')],
  ])
    expect(poly([command], { cwd }).stderr).toContain(`Did you mean the project in ${join(home, 'gift')}?`);
});

it('a witness tells effects of one kind apart', async () => {
  const { diagnostics } = await checkSource(CARD.replace(/}$/, 'invariant stays: open }'));
  expect(JSON.stringify(diagnostics)).toContain('emits refund as bank.transfer(cents: 1)');
});

it('a server that outlives an admission is pointed out, and a lost store is not replaced', async () => {
  const project = await makeProject(onTestFinished);
  const { dir, write, succeed } = project;
  write('gift.poly', CARD);
  const there = (words: string) => project.poly(`${words} --dev --store real.db`).then(({ stdout }) => stdout);
  const first = await project.serve('--dev', '--store', 'real.db');

  write('gift.policy.poly', POLICY);
  expect(await succeed('admit --dev')).toContain('keeps the old policies, limits and callers until you restart it');
  const told = await there('send Card/a Capture cents=300');
  expect(told).toContain('cents is 300, and the program was checked only for 1..4.');
  expect(told).toContain(
    `limits of build ${first
      .log()
      .find(({ build }) => build)
      .build.slice(0, 12)} still hold`,
  );
  await first.stop('SIGTERM');
  await project.serve('--dev', '--store', 'real.db');
  expect(await there('send Card/a Capture cents=2')).not.toContain('still hold');
  await until(async () =>
    expect((await there('inbox')).match(/^ {2}effect +\w+$/gm)?.sort()).toEqual([
      '  effect    refund',
      '  effect    settle',
    ]),
  );

  for (const words of ['run --dev --port 0 --environment test', 'inbox --dev'])
    expect(await project.poly(words)).toMatchObject({ status: 4, stderr: expect.stringContaining('last ran on') });
  const script = `import { load } from '${pathToFileURL(resolve('dist/index.js'))}';
    await load('.', { dev: true, worker: false });`;
  const env = { ...CLEAN_ENV, XDG_CONFIG_HOME: join(dirname(dir), 'config'), POLY_STORE: 'real.db' };
  const { stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: dir,
    env,
    encoding: 'utf8',
  });
  expect(stderr).toMatch(/last ran on .*real\.db/);
  // Node quotes the line of the library that threw.
  expect(stderr.length).toBeLessThan(3000);
  expect(stderr).toContain('pass `store: process.env.POLY_STORE`');
  expect(existsSync(join(dir, '.poly/store.db'))).toBe(false);
});
