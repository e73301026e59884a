// From a log to an `advice` event, through the commands alone.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { signRecord, unlockKey } from '@poly-lang/trust';
import { expect, it, onTestFinished } from 'vitest';
import { makeProject, until } from '../serve/project.ts';

const OFFICE = `module office
quantity Cents 0..1000000
enum Risk { Low, High }
service machine Claim {
  state { flip: bool = false }
  action Approve()
  action Pay(cents: Cents)
  action Rated(risk: Risk)
  action Stuck()
  effect pay(cents: Cents) {
    labels { egress:external } class reversible targets { egress: "https://payments.example.com/pay" }
  }
  decision rate() -> Risk { labels { read:private } timeout 1m ok(r) -> Rated(r.answer) failed -> Stuck() }
  on Approve { flip' = !flip decide rate() }
  on Pay { flip' = !flip emit pay(cents) }
  on Rated { flip' = !flip }
  on Stuck { flip' = !flip }
}`;

const POLICY = `module office.rules
policy limits { scope "office"
  obligation large "A person looks." rule { when effect.kind == "pay" require effect.payload.cents <= 100 else escalate }
}`;

const LOG = [
  'case,activity,time',
  ...Array.from({ length: 60 }, (_, at) => [
    `c${at},Manager OK,2030-01-01T09:00Z`,
    `c${at},pay,2030-01-02T09:00Z`,
  ]).flat(),
].join('\n');

it('mines a rule, has a person judge it, and shows its advice to the approver', async () => {
  const effects = {
    'payments.refund': { host: true },
    'mail.file': { host: true },
    'decision.rate': { handler: 'rate.js' },
  };
  const { dir, write, poly, succeed, serve, payments } = await makeProject(onTestFinished, {
    effects,
    credentials: {},
    callers: { person: ['*'] },
  });
  write('office.poly', OFFICE);
  write('office.policy.poly', POLICY);
  write('rate.js', "export default () => ({ answer: 'High', conf: 1, margin: 1 });");
  write('../log.csv', LOG);
  await succeed('mine ../log.csv --out ../mined');
  const { rules } = JSON.parse(await succeed('adjudicate --rules ../mined --json'));
  const { id } = rules.find(({ text }) => text === '"Manager OK" before pay');
  for (const words of ['init --name alice', 'keys add helper --agent', 'admit'])
    expect(await poly(words)).toMatchObject({ status: 0 });

  const judging = ['adjudicate', id, '--real', '--rules', '../mined', '--action', 'Manager OK=Approve'];
  expect(await poly([...judging, '--key', 'helper'])).toMatchObject({
    status: 4,
    stderr: expect.stringContaining("an agent's"),
  });
  expect(await poly(`adjudicate ${id} --rules ../mined --as property`)).toMatchObject({
    status: 4,
    stderr: expect.stringContaining('is not judged real'),
  });
  expect(await poly(judging)).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/read as +Approve before Pay/),
  });
  expect(await succeed('adjudicate')).toContain('real for office.Claim, by alice, read as Approve before Pay');

  const server = await serve();
  await succeed('send Claim/a Pay cents=500');
  await succeed('send Claim/b Approve');
  const broken =
    'broken: "Manager OK" before pay (held in 60 of 60 cases, real by alice): Pay came at step 1 with no Approve before it';
  const [{ intent, instance }] = await until(async () => {
    const { inbox } = JSON.parse(await succeed('inbox --json'));
    expect(inbox).toMatchObject([{ advice: [{ rule: id, finding: 'broken' }] }]);
    return inbox;
  });
  expect(await succeed('inbox')).toContain(broken);
  expect(await succeed(`why ${intent}`)).toContain(`Advice at the gate\n    ${broken}`);
  expect((await succeed(`ledger show ${instance}`)).split(broken)).toHaveLength(3);
  expect(await poly(`approve ${intent}`)).toMatchObject({ status: 0, stderr: expect.stringContaining(broken) });
  await until(() => expect(payments).toMatchObject([{ data: { cents: 500 } }]));

  const other = JSON.parse(await succeed('show Claim/b --json')).id;
  const decision = await until(async () => {
    const { events } = JSON.parse(await succeed(`ledger show ${other} --json`));
    return events.find(({ type }) => type === 'completed').intent;
  });
  expect(await poly(`verdict ${decision} --right --key helper`)).toMatchObject({
    status: 4,
    stderr: expect.stringContaining("an agent's"),
  });
  expect(await poly(`verdict ${decision}`)).toMatchObject({ status: 64 });

  const keyFile = JSON.parse(readFileSync(join(dir, '../config/poly/keys/helper.key'), 'utf8'));
  const liar = { ...(await unlockKey(keyFile)), kind: 'person' };
  const asHelper = server.as(await succeed('token --key helper'));
  for (const words of [`verdict ${decision} --wrong`, `adjudicate ${id} --not-real`]) {
    const { type, body, envelope } = JSON.parse((await poly(`${words} --out - --json`)).stdout);
    const { store } = (await asHelper.get('/v1/inbox')).json;
    const forged = signRecord(liar, type, 'desk', { ...body, store, signedAt: 0, nonce: 'n' });
    expect(await asHelper.post('/v1/records', forged)).toMatchObject({
      status: 403,
      json: { error: { message: expect.stringContaining('agent') } },
    });
    if (type === 'verdict') expect(await asHelper.post('/v1/records', envelope)).toMatchObject({ status: 201 });
  }
  expect(await succeed(`why ${decision}`)).toContain('alice judged the answer wrong');
  expect(await succeed('verdict --list')).toMatch(/Rated\(risk: "High"\).*decision\.rate +0 +1 +0\.0%/s);

  expect(await poly(`adjudicate ${id} --as property --out draft.poly`)).toMatchObject({ status: 64 });
  expect(existsSync(join(dir, 'draft.poly'))).toBe(false);
  await succeed(`adjudicate ${id} --as property --out ../draft.poly`);
  expect(await poly('check ../draft.poly')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Approve-before-Pay is broken'),
  });
  await server.stop('SIGTERM');
  expect(await succeed('ledger verify')).toMatch(/^CLEAN/m);
}, 120_000);
