import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { accept, build } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { keyPath } from '../../packages/poly-api/src/admission/key-files.ts';
import { poly as polyIn, project, STOCK } from '../admission/projects.ts';
import { onBothStores } from '../run/stores.ts';
import { fateOf, NO_PASSPHRASE, withOffice } from './office.ts';

const openOffice = withOffice();

onBothStores('the inbox', ({ newStore }) => {
  it('prints a command that lifts the reason that was read, and no later one', async () => {
    const { poly, start } = openOffice(await newStore());
    const { rt, ask, rests } = await start();
    await (await rt.withKey()).grant('bank', ['refund'], { expiresIn: '1h' });
    const { intent } = await ask(2000, rt, 'a\x1b[2J\nb');

    const inbox = await poly('inbox', NO_PASSPHRASE);
    expect(inbox.stdout).toContain('reader: "a\\u001b[2J\\nb"');
    const [, copied] = /^ {2}poly (approve .* --escalation over-budget:refunds)$/m.exec(inbox.stdout);
    const approved = await poly(`${copied} --reason agreed`);
    expect(approved).toMatchObject({ status: 0, stderr: expect.stringMatching(/about to approve[\s\S]*amount: 2000/) });
    expect(fateOf(await rests(intent))).toBe('policy:desk.rules.limits/large');

    const again = await poly(copied, NO_PASSPHRASE);
    expect(again).toMatchObject({ status: 4, stderr: expect.stringContaining('and not for over-budget:refunds') });
    expect(await poly(`deny ${intent.slice(0, 6)}`)).toMatchObject({ status: 0 });
    const { stdout } = await poly(`why ${intent.slice(0, 6)}`, NO_PASSPHRASE);
    for (const part of [
      'policy   was not asked',
      'alice approved, and lifted over-budget:refunds, noting "agreed"',
      'budget   was lifted by a person',
      'it saw effect.payload.amount = 2000',
      'desk.rules.limits/wires did not apply',
      'Denied, as person',
    ])
      expect(stdout).toContain(part);
  });
});

it('gives authority before the first run, passes on less, and revokes the chain', async () => {
  const { poly, start } = openOffice();
  expect(await poly('grant bank --scopes refund,read --until 2999-01-31')).toMatchObject({ status: 0 });
  const given = await poly('mandate helper --kind bank.pay --value rail=Card --ceiling amount=80 --for 8h --json');
  const { id, body } = JSON.parse(given.stdout);
  const passed = JSON.parse((await poly('mandate junior --key helper --ceiling amount=20 --json')).stdout);
  expect(passed.body).toMatchObject({
    parent: id,
    expiresAt: body.expiresAt,
    allows: [{ kind: 'bank.pay', values: { rail: ['Card'] }, ceilings: { amount: 20 } }],
  });
  expect((await poly('mandate junior --key helper --ceiling amount=81')).stderr).toContain('only up to 80');
  expect((await poly(`revoke ${id} --key junior`)).stderr).toContain('only a mandate that it passed on itself');

  const { rt, ask } = await start();
  const junior = rt.asAgent('junior');
  expect([await ask(20, junior), await ask(21, junior)].map(fateOf)).toEqual(['ok', 'outside-mandate']);
  expect(await poly(`revoke ${id.slice(0, 8)}`)).toMatchObject({ status: 0 });
  expect(fateOf(await ask(20, junior))).toBe('no-mandate');
  expect((await poly('mandate junior --list', NO_PASSPHRASE)).stdout).toMatch(/by helper, gives nothing.*is revoked/);
});

it.each([
  ['grant bank --scopes refnd --for 1d', 'did you mean `refund`'],
  ['grant bank --scopes refund --for 30', 'needs a unit'],
  ['grant bank --scopes refund --until 2999-02-30', 'takes a day or a time with its zone'],
  ['mandate helper --kind bank.pay --ceiling amont=5 --for 1h', 'did you mean `amount`'],
  ['mandate helper --kind bank.pay --value rail=Crad --for 1h', 'did you mean `Card`'],
])('poly %s is refused before the passphrase', async (words, message) => {
  expect(await openOffice().poly(words, NO_PASSPHRASE)).toMatchObject({
    status: 64,
    stderr: expect.stringContaining(message),
  });
});

it("refuses an agent's key for a person's record, even if its file calls it a person's", async () => {
  const { dir, poly } = openOffice();
  const key = JSON.parse(readFileSync(keyPath('helper'), 'utf8'));
  writeFileSync(join(dir, 'posing.key'), JSON.stringify({ ...key, kind: 'person' }));
  const [agent, posing] = ['--key helper', '--key posing.key'];
  for (const words of [`approve 1 ${agent}`, `deny 1 ${posing}`, `grant bank ${agent}`, `admit ${agent}`])
    expect(await poly(words), words).toMatchObject({ status: 4, stderr: expect.stringContaining("is an agent's") });
  expect(existsSync(join(dir, '.poly/store.db'))).toBe(false);
});

it("refuses an agent's key for an acceptance, by command and by library", async () => {
  const cwd = project(STOCK.replace('MOST = 3', 'MOST = 2'));
  const [{ id }] = (await build(cwd)).objections;
  await expect(accept(cwd, { key: 'helper', ids: [id], reason: 'x' })).rejects.toThrow("is an agent's");
  expect(polyIn(['accept', id, '--reason', 'x', '--key', 'helper'], { cwd }).stderr).toContain("is an agent's");
  expect(await accept(cwd, { ids: [id], reason: 'x' })).toMatchObject({
    objections: [{ id, accepted: { by: 'alice' } }],
  });
});

it('spells out what cannot be seen wherever a person judges a payload, and leaves other scripts', async () => {
  const { poly, start } = openOffice();
  const { rt, ask } = await start();
  await (await rt.withKey()).grant('bank', ['refund'], { expiresIn: '1h' });
  const { intent } = await ask(200, rt, 'a\u200bn\u{e0041}n\u00a0\u3164 Zoë 李 שרה 🙂');
  for (const words of ['inbox', `why ${intent.toUpperCase()}`, `approve ${intent}`]) {
    const { stdout, stderr } = await poly(words, NO_PASSPHRASE);
    expect(stdout + stderr).toContain('reader: "a\\u200bn\\udb40\\udc41n\\u00a0\\u3164 Zoë 李 שרה 🙂"');
    expect(stdout + stderr).not.toMatch(/\p{Default_Ignorable_Code_Point}/u);
  }
});

it('refuses a repair before it asks for a passphrase, in the words that were given', async () => {
  const { poly, start } = openOffice();
  await (await (await start()).rt.withKey()).pause();
  for (const [words, status, said] of [
    ['resume --kind bank.pay', 4, 'Every kind is paused'],
    ['abandon Desk/nobody --reason gone', 4, 'There is no instance Desk/nobody.'],
    ['reconcile --reason=\t', 64, 'Say why'],
  ])
    expect(await poly(words, NO_PASSPHRASE)).toMatchObject({ status, stderr: expect.stringContaining(said) });
});

it('takes `--dir` wherever it takes the operand DIR, and not both', async () => {
  const [{ dir, start }, elsewhere] = [openOffice(), openOffice()];
  const { id } = await (await start()).rt.create('desk.Desk');
  const poly = (...words) => polyIn([...words, '--dir', dir]);
  expect(await poly('ls')).toMatchObject({ status: 0, stdout: expect.stringContaining(id) });
  expect(await poly('ledger', 'show', id)).toMatchObject({ status: 0, stdout: expect.stringContaining(id) });
  expect(await poly('ledger', 'show')).toMatchObject({ status: 64 });
  expect(await poly('inbox', elsewhere.dir)).toMatchObject({ status: 64 });
  expect((await elsewhere.poly('pause desk')).stderr).toContain('given with `--dir`');
});
