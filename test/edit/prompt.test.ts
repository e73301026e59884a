import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { stepByHand } from '@poly-lang/try';
import { expect, it } from 'vitest';
import { folderWith } from '../cli.ts';
import { replaying, TILL, typing } from './sessions.ts';

const SEATS = readFileSync('test/conformance/configurations/seat-booking.poly', 'utf8');

it('shows the state, what is enabled, and the line that rejects each other action', async () => {
  const { answers } = await typing(TILL, ['add A 2']);
  expect(answers[0]).toContain('  Pay    rejected "empty" by line 24: require total > 0\n');
  expect(answers[0]).toContain('  reset  unhandled: there is no `on reset`');
  expect(answers[1]).toMatch(
    /^step 1: Add\(order: A, n: 2\)\n {2}total: 0 → 2\n {2}open: none → A\nstate\n {2}total: 2, open: A\n/,
  );
  expect(answers[1]).toContain('Paid(order: A)   ← nothing asked for this');
});

it('tells apart two lines that give one reason', async () => {
  const { answers, taken } = await typing(TILL, ['add A 2', 'why add B 1', 'add A 2', 'why add A 1']);
  expect(answers[2]).toContain('"no" by line 18');
  expect(answers[3]).toContain('"no" by line 19');
  expect([answers[4], taken]).toEqual(['That is accepted.', ['Add(order: A, n: 2)']]);
});

it.each([
  ['Add(order: A, n: 1)', 'Add(order: A, n: 1)'],
  ['Add(n = 1, order = "A",)', 'Add(order: A, n: 1)'],
  ['a A 1', 'Add(order: A, n: 1)'],
  ['1', 'Add(order: A, n: 1)'],
  ['add n: 1', 'Add(order: A, n: 1)'],
  ['Pay(how: Card { last: 7 })', 'Pay(how: Card { last: 7 })'],
  ['pay Pay.Cash', 'Pay(how: Cash)'],
  ['paid', 'Paid(order: A)'],
  ['Void() by { id: A, role: Boss }', 'Void() by { id: A, role: Boss }'],
  ['void by alice', 'Void() by { id: alice, role: Boss }'],
])('%s takes %s', async (line, offer) => {
  expect((await typing(TILL, ['add A 2', line])).taken[1]).toBe(offer);
});

it.each([
  ['add', 'That could be 4 steps'],
  ['pa', '`pa` could be Pay or Paid.'],
  ['Adx', 'did you mean `Add`?'],
  ['und', 'did you mean `undo`?'],
  ['add A 10', 'n takes a whole number in 1..9, not `10`.'],
  ['add A 9', 'outside its `check` domain 1..2'],
  ['add A 1 1', '`1` is one value too many.'],
  ['add(A, 1', 'Expected `)`, found the end of the line.'],
  ['add n: 1 n: 2', '`n` is given twice.'],
  ['add "A 1', 'Expected a name for order'],
  ['pay Card', 'Expected `{` and the parts of Card'],
  ['paid A by B', 'takes no claims'],
  ['99', 'numbered 1 to 6'],
  ['undo', 'nothing to undo'],
  ['undo x', 'takes a number'],
  ['save', 'Name the file'],
  ['reset()', 'unhandled'],
  ['\u001b[2J', '\\u001b'],
])('%j takes no step, and says %j', async (line, answer) => {
  const { answers, taken, exitCode } = await typing(TILL, [line]);
  expect([answers[1], taken, exitCode]).toEqual([expect.stringContaining(answer), [], 0]);
});

it('shows intents, what they await, and offers the names that were typed', async () => {
  const { answers, taken } = await typing(TILL, ['add order-17 1', 'pay cash', 'paid']);
  expect(answers[2]).toContain('  emits charge(order: order-17)\n  arms wait[Cash]: Paid(order: order-17) after 5s\n');
  expect(answers[2]).toContain('awaiting\n  charge(order: order-17)\n');
  expect(taken[2]).toBe('Paid(order: order-17)');
});

it('names what a step breaks, and undo and reset take it back', async () => {
  const { answers, json } = await typing(TILL, ['add A 2', 'add A 1', 'trace', 'undo', 'state', 'reset', 'quit', '1']);
  expect(answers[2]).toContain('PL3001 small is broken');
  expect(answers[3]).toContain('at step 2: PL3001');
  expect(answers[5]).toBe('state\n  total: 2, open: A');
  expect([json.witness.steps, json.code]).toEqual([[], undefined]);
});

it('refuses a step that would leave a type, and takes any amount of a quantity', async () => {
  const program = `module m quantity Cents 0..9999 service machine M { state { n: 0..1 = 1, owed: Cents = 0 }
    action Up() action Owe(c: Cents) on Up { n' = n + 1 } on Owe(c) { require c > 100 else reject "small" owed' = c } }`;
  const { answers } = await typing(program, ['up', 'owe 1234']);
  expect(answers[1]).toMatch(/PL3102 Up sets n to 2, outside its type 0\.\.1.*\nstate\n {2}n: 1,/);
  expect(answers[2]).toMatch(/^step 2: Owe\(c: 1234\)\n {2}owed: 0 → 1234\nstate/);
});

it('saves a run that replays and loads, but never over another file', async () => {
  const lines = ['add A 2', 'add A 1', 'save my run.json', 'save "my run.json"', 'reset', 'load my run.json'];
  const { cwd, taken, exitCode } = await typing(TILL, lines);
  expect([exitCode, taken.length]).toEqual([0, 2]);
  const saved = readFileSync(join(cwd, 'my run.json'));
  expect((await replaying(TILL, saved)).exitCode).toBe(1);
  expect((await replaying(TILL.replace('n <= 3', 'n <= 2'), saved)).exitCode).toBe(0);

  const refused = await typing(TILL, ['save a.poly', 'save no/such.json']);
  expect(refused.json.errors).toEqual([expect.stringContaining('not a saved run'), expect.stringContaining('no such')]);
  expect([refused.exitCode, readFileSync(join(refused.cwd, 'a.poly'), 'utf8')]).toEqual([4, TILL]);
});

it("steps a file's one configuration: inputs, and messages in any order", async () => {
  const lines = ['buy', 'buyers[0].Buy', 'buy', 'request buyers[1]', 'seat <- Request(customer: buyers[0])', 'granted'];
  const { answers, taken, json } = await typing(SEATS, [...lines, 'granted', 'seat.Request nobody']);
  expect(answers[1]).toContain('That could be 2 steps');
  expect(answers[7]).toContain('No such Granted is in transit');
  expect(taken).toEqual([
    'buyers[0].Buy()',
    'buyers[1].Buy()',
    'seat <- Request(customer: buyers[1])',
    'seat <- Request(customer: buyers[0])',
    'buyers[1] <- Granted()',
  ]);
  expect(json.witness.steps.map(({ sentAt }) => sentAt)).toEqual([undefined, undefined, 1, 0, 2]);
});

it('needs `--machine` among several, and takes it in any case', async () => {
  const machines = SEATS.slice(0, SEATS.indexOf('configuration'));
  await expect(typing(machines, [])).rejects.toThrow('`--machine NAME`, from: tickets.Seat, tickets.Buyer.');
  await expect(typing(SEATS, [], { machine: 'Byuer' })).rejects.toThrow('did you mean `Buyer`?');
  expect((await typing(SEATS, [], { machine: 'buyer' })).json.machine).toBe('tickets.Buyer');
});

it('steps a machine of another file, under `--set`', async () => {
  const files = {
    'b.poly': `module b service machine Cell { state { n: 0..1 = 0 } action Up() on Up { require n < 1 else reject "full" n' = 1 } }`,
  };
  const program = 'module a use b const N = 1 configuration c { g[N]: b.Cell inputs { g[*].Up } bounds { transit 0 } }';
  const { answers, json } = await typing(program, ['g[1].Up'], { files, set: new Map([['N', '2']]) });
  expect(answers[1]).toMatch(/g\[1\]\.Up {2}rejected "full"$/);
  expect(json.set).toEqual({ N: '2' });
  await expect(typing(program, [], { files, set: new Map([['M', '2']]) })).rejects.toThrow('no constant');
});

it("takes `--set` for a used module's constant, as the check does", async () => {
  const files = {
    'b.poly': `module b const TOP = 1 service machine Cell { state { n: 0..TOP = TOP } action Down() on Down { n' = 0 } }`,
  };
  const program = 'module a use b configuration c { cell: b.Cell inputs { cell.Down } bounds { transit 0 } }';
  const { json } = await typing(program, [], { files, set: new Map([['TOP', '5']]) });
  expect(json.witness.initial).toEqual({ cell: { n: 5 } });
});

it('refuses a program that is not valid', async () => {
  expect(await typing('module m machine', [])).toMatchObject({ exitCode: 2, json: { verdict: 'REFUSED' } });
});

it('on a terminal, Tab completes a name and then its values, and Ctrl-D leaves', async () => {
  const [input, output] = [0, 1].map(() => Object.assign(new PassThrough(), { isTTY: true }));
  let shown = '';
  output.on('data', (chunk) => {
    shown += chunk;
  });
  const session = stepByHand({ path: '.', set: new Map(), cwd: folderWith({ 'a.poly': TILL }), input, output });
  const keys = [
    ['> ', 'A'],
    ['A', '\t'],
    ['dd(order: ', 'B'],
    ['B', '\t'],
    [', n: ', '2)\r'],
    ['step 1', '\x04'],
  ];
  for (const [awaited, key] of keys) {
    await expect.poll(() => shown, { timeout: 30_000, interval: 10 }).toContain(awaited);
    shown = '';
    input.write(key);
  }
  expect((await session).json.witness.steps).toMatchObject([{ data: { order: 'B', n: 2 } }]);
});
