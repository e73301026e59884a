import { readdirSync, readFileSync } from 'node:fs';
import { checkSource } from '@poly-lang/api';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { systems } from '../random/generator/configurations.ts';
import { programs } from '../random/generator/programs.ts';
import { TIMEOUT_MS, trials } from '../random/settings.ts';
import { replaying, TILL } from './sessions.ts';

const CORPUS = ['machines', 'configurations'].flatMap((folder) =>
  readdirSync(`test/conformance/${folder}`).map((name) => ({
    name: name.replace('.poly', ''),
    source: readFileSync(`test/conformance/${folder}/${name}`, 'utf8'),
  })),
);
const isClean = ({ source }) => source.startsWith('// expect CLEAN');
const check = (source) => checkSource(source, { threads: 1, maxStates: 3000 });

/** The check finds what is broken with the lowered module, and a replay finds it again with poly-ref alone. */
async function expectFoundAgain(source, result) {
  const witnessed = result.diagnostics.filter(({ witness }) => witness);
  if (witnessed.length === 0) return 0;
  const { exitCode, json } = await replaying(source, result);
  for (const [at, { code, subject, witness }] of witnessed.entries()) {
    const { breaks, parts, witness: again } = json.replays[at];
    expect({ breaks, parts }).toEqual({ breaks: expect.arrayContaining([expect.objectContaining({ code, subject })]) });
    expect(again.steps.map(({ text }) => text.offer)).toEqual(witness.steps.map(({ text }) => text.offer));
  }
  expect(exitCode).toBe(1);
  return witnessed.length;
}

/** These add a property or an instance to the program that they were made from. */
const UNFIT = {
  'loan-never-funded': /no longer a property/,
  'order-saga-busy-cashier': /no such instance/,
  'seat-booking-unfair-input': /no longer a property/,
};

describe.each(CORPUS.filter((each) => !isClean(each)))('$name', ({ name, source }) => {
  it('fails on each of its witnesses, and the program that it was made from does not', async () => {
    const result = await check(source);
    const count = await expectFoundAgain(source, result);
    const mended = CORPUS.filter(isClean).find((each) => name.startsWith(`${each.name}-`));
    const outcome = await replaying(mended.source, result).then(
      ({ exitCode }) => exitCode,
      ({ message }) => message,
    );
    expect(String(outcome)).toMatch(count === 0 ? /holds no witness/ : (UNFIT[name] ?? /^0$/));
  });
});

it.each([
  ['program', programs],
  ['configuration', systems],
])('fails on each witness of a random %s', { timeout: TIMEOUT_MS }, async (_, sources) => {
  let count = 0;
  const property = fc.asyncProperty(sources, async (source) => {
    count += await expectFoundAgain(source, await check(source));
  });
  await fc.assert(property, { ...trials(25), endOnFailure: true });
  expect(count).toBeGreaterThan(10);
});

it('fails on both witnesses of a step that leaves a type and a domain', async () => {
  const source = `module m service machine M { state { a: 0..1 = 1, b: 0..9 check 0..1 = 1 }
    action Up() on Up { a' = a + 1 b' = b + 1 } }`;
  expect(await expectFoundAgain(source, await check(source))).toBe(2);
});

const MENDED = TILL.replace('n <= 3', 'n <= 2');
const add = (n) => ({ action: 'Add', data: { order: 'A', n } });
const BUG = { code: 'PL3001', subject: 'small', machine: 'shop.Till', witness: { steps: [add(1), add(2)] } };

it.each([
  ['the output of a check', { verdict: 'FINDINGS', diagnostics: [{ code: 'PL6301' }, BUG] }],
  ['a list of diagnostics', [BUG]],
  ['one diagnostic', BUG],
  ['a bare witness', BUG.witness],
  ['UTF-8 with a mark', `\ufeff${JSON.stringify(BUG)}\r\n`],
  ['UTF-16', Buffer.from(`\ufeff${JSON.stringify(BUG)}`, 'utf16le')],
])('%s fails until the bug is mended, and then says where the run parts', async (_, witness) => {
  const [before, after] = [await replaying(TILL, witness), await replaying(MENDED, witness)];
  expect([before.exitCode, after.exitCode]).toEqual([1, 0]);
  expect(before.text()).toContain('at step 2: PL3001 small is broken');
  expect(after.text()).toContain('parts at step 2: Add(order: A, n: 2) is now rejected "no" by line 19');
});

it.each([
  ['', 'is empty'],
  ['FINDINGS', 'is not JSON'],
  ['null', 'holds no witness'],
  [{ verdict: 'CLEAN', diagnostics: [] }, 'holds no witness: its verdict is CLEAN'],
  [{ witness: {} }, 'no list of `steps`'],
  [{ steps: [7] }, 'step 1 has no `action`'],
  [{ steps: [], loop: 1 }, '`loop` is not a position'],
  [
    { steps: [add(1), add(2), { action: 'Addd' }] },
    'step 3 is Addd, and there is no such action (did you mean `Add`?)',
  ],
  [{ steps: [add(10)] }, 'ill-typed for Add(order, n)'],
  [{ steps: [{ action: 'Void' }] }, 'lacks the claims'],
  [{ steps: [{ ...add(1), instance: 'x' }] }, 'no such instance'],
  [{ ...BUG, machine: 'shop.Desk' }, 'which the program does not declare'],
  [{ ...BUG, subject: 'gone', witness: { steps: [add(1)] } }, 'gone, which it broke, is no longer a property'],
  [{ steps: [], omitted: 3, initial: { total: 0, open: null } }, 'leaves out its first steps'],
])('%j is an error, and no pass', async (witness, message) => {
  await expect(replaying(MENDED, witness)).rejects.toMatchObject({
    name: 'Failure',
    message: expect.stringContaining(message),
  });
});

it.each([
  [{ state: { total: 2, gone: 1 } }, 'after Add(order: A, n: 1), total is now 1, and was 2'],
  [{ stepKind: 'rejected' }, 'Add(order: A, n: 1) is now accepted'],
  [{ intents: [{ intent: 'cancel', key: 'k' }] }, 'Add(order: A, n: 1) has other intents: now none'],
  [{ state: { open: 'A', gone: 1 }, intents: [] }, undefined],
])('a step that is still allowed, and was recorded with %j, parts as %j', async (recorded, message) => {
  const { exitCode, json } = await replaying(TILL, { steps: [{ ...add(1), ...recorded }] });
  expect([exitCode, json.replays[0].parts]).toEqual([0, message && { step: 1, message }]);
});

it('goes on from the state that a shortened witness starts in', async () => {
  const witness = { omitted: 9, initial: { total: 2, open: 'A' }, steps: [add(1)] };
  expect((await replaying(TILL, witness)).json.replays[0].breaks).toMatchObject([{ subject: 'small', step: 1 }]);
});

it('takes the constants that the check was given, unless `--set` gives others', async () => {
  const program = `${TILL.replace('n <= 3', 'n <= TOP')} const TOP = 2`;
  const result = { diagnostics: [BUG], set: { TOP: '3' } };
  expect((await replaying(program, result)).exitCode).toBe(1);
  expect((await replaying(program, result, { set: new Map([['TOP', '2']]) })).exitCode).toBe(0);
});

describe('a liveness loop', () => {
  const spinner = (spin, fair) => `module m machine M { state { done: bool = false, n: 0..3 = 0 } terminal done
    action Spin() action Finish() on Spin { ${spin} } on Finish { done' = true }
    liveness ends: eventually done under fair { ${fair} } }`;
  const loop = { steps: [{ action: 'Spin' }], loop: 0 };

  it.each([
    ['is fair', spinner("n' = n", 'Spin'), loop, 'broken'],
    ['now takes four rounds to close', spinner("n' = (n + 1) % 4", 'Spin'), loop, 'broken'],
    ['is no longer fair', spinner("n' = n", 'Spin, Finish'), loop, 'harmless'],
    ['is refused in its fourth round', spinner(`require n < 3 else reject "tired" n' = n + 1`, 'Spin'), loop, 'parted'],
    ['is a pause that is allowed', spinner("n' = n", ''), { steps: [], loop: 0 }, 'broken'],
    ['is a pause that fairness forbids', spinner("n' = n", 'Finish'), { steps: [], loop: 0 }, 'harmless'],
  ])('that %s', async (_, program, witness, outcome) => {
    expect((await replaying(program, witness)).json.replays[0].outcome).toBe(outcome);
  });
});

it('a delivery parts where its message is no longer sent', async () => {
  const { source } = CORPUS.find(({ name }) => name === 'seat-booking');
  const steps = [
    { instance: 'buyers[0]', action: 'Buy' },
    { instance: 'buyers[0]', action: 'Granted', sentAt: 0 },
  ];
  expect((await replaying(source, { steps })).json.replays[0].parts).toEqual({
    step: 2,
    message: 'buyers[0] <- Granted() is no longer in transit',
  });
});
