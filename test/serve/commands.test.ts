// `poly send`, `show`, `ls`, `create` and `put`, with no server.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { makeProject } from './project.ts';

async function admitted() {
  const project = await makeProject(onTestFinished);
  await project.succeed('admit --dev');
  return project;
}

const steady = (text) =>
  text.replace(/[\da-f]{32}|[\da-f]{24}-\d/g, 'ID').replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, 'TIME');

it('a step is taken, repeated and rejected, and its effect is said to wait', async () => {
  const { poly, succeed, payments } = await admitted();
  const ask = 'send Desk/main Ask order=17 cents=4000 --dev';
  expect(steady(await succeed(`${ask} --action-id r-1`))).toBe(`Created refunds.Desk ID.
Step 1: Ask is accepted.
  phase       Paying
  current     17
  owed        4000
  askedBy     none
  approvedBy  none

Waiting for a worker: 1 effect. Start \`poly run\` on this store.`);
  const [repeated, rejected] = await Promise.all([
    succeed(['send', 'refunds.Desk/main', 'Ask', '{"order": "17", "cents": 4000}', '--dev', '--action-id', 'r-1']),
    poly(ask),
  ]);
  expect(repeated).toMatch(/^That --action-id was used before.*\nStep 1: Ask is accepted/);
  expect(rejected).toMatchObject({ status: 1, stdout: expect.stringMatching(/^Step 2: Ask is rejected: desk-busy/) });
  expect(JSON.parse(await succeed('ls --dev --json --machine Desk'))).toMatchObject({
    instances: [{ key: 'main', seq: 2, state: { current: '17' } }],
    waiting: { intents: 1, hosted: 0, hold: null },
  });
  expect(payments).toEqual([]);
});

it("a body, a timer and a host's effect are shown, and a key stays text", async () => {
  const { succeed } = await admitted();
  const box = 'Box/a/\x1b[2J';
  const letter = await succeed('put - --dev', 'Dear Sir');
  await succeed(`send ${box} Keep letter=${letter} --dev`);
  await succeed(`send ${box} Ask urgent=true --dev`);
  const [shown, listed] = await Promise.all([succeed(`show ${box} --dev`), succeed('ls --dev')]);
  expect(steady(shown.replace(letter, 'LETTER'))).toBe(`mail.Box/a/\\u001b[2J  ID
2 steps, last changed at TIME.

State
  held  LETTER
  open  true

Open effects
  mail.file(urgent: true)  proposed, 0 attempts  ID

Timers
  reminder  Nudge()  at TIME

Waiting for a host program to handle their kind: 1 effect.`);
  expect(steady(listed)).toMatch(
    /^ID +MACHINE +KEY +STEPS +CHANGED +STATE\nID +mail.Box +a\/\\u001b\[2J +2 +TIME +held: /,
  );
});

it('reading makes no store, a mistaken send makes no instance, and a key creates once', async () => {
  const { dir, poly, succeed } = await admitted();
  async function refuse(cases) {
    expect(await Promise.all(cases.map(([words]) => poly(`${words} --dev`)))).toEqual(
      cases.map(([, status, text]) => ({ status, stdout: '', stderr: expect.stringContaining(text) })),
    );
  }
  await refuse([
    ['ls', 4, 'There is no store'],
    ['show Desk/main', 4, 'There is no store'],
    ['put nothing.txt', 4, 'Cannot read nothing.txt'],
    ['token --ttl 2h', 64, 'at most 1h'],
  ]);
  expect(existsSync(join(dir, '.poly/store.db'))).toBe(false);

  const { instances } = JSON.parse(await succeed('create pair/k --dev --json'));
  await refuse([
    ['send Desk/main Ask order=A cents=lots', 64, 'data.cents must be a whole number'],
    ['send Desk/main Settled order=A', 4, 'dev may not send Settled'],
    ['send Dsk/main Ask', 64, 'did you mean `Desk`'],
    ['send main Ask', 64, 'MACHINE/KEY'],
    ['show Desk/main', 4, 'There is no instance Desk/main'],
    ['create Desk owed=5', 64, 'it was not checked'],
  ]);
  expect(await succeed('create pair/k --dev')).toContain(`already.\n  boxes[0]  ${instances['boxes[0]']}`);
  const [first, second] = Object.values(instances).sort();
  expect(await succeed('ls --dev --limit 1')).toContain(`There are more. Add \`--after ${first}\`.`);
  expect(JSON.parse(await succeed('ls --dev --json')).instances).toMatchObject([{ id: first }, { id: second }]);
});
