// As broken-lowerings.test.ts, for the conveniences and for configurations.
import { readFileSync } from 'node:fs';
import { analyze } from '@poly-lang/lang';
import { lower } from '@poly-lang/lower';
import { describe, expect, it } from 'vitest';
import { environmentFor } from '../../poly-api/src/environment.ts';
import { checkConfiguration } from '../src/configuration/check.ts';
import { checkMachine } from '../src/index.ts';

const TILL = `module shop
const LIMIT = 2
quantity Cents 0..100000
type Tally = { seen: 0..3, big: bool }
def room(n: 0..3): bool = n < LIMIT
service machine Till {
  state { n: 0..3 = 0, owed: Cents = 0, tally: Tally = { seen: 0, big: false }, bins: map<0..1, 0..4> = [0, 0] }
  action Take(cents: Cents)
  action Reset()
  on Take(cents) {
    require room(n) else reject "full"
    n' = min(n + 1, 3)
    owed' = cents
    tally' = { ...tally, seen: cents > 500 ? 2 : 1 }
    bins' = [for i in 0..1: max(n, i)]
    after (n * 2 - 1) s -> Reset() as idle
  }
  on Reset { n' = 0 }
  reachable fills: n == LIMIT
}
`;

/** Changes the lowering of the machine whose name matches, and of no other. */
const breaking = (name, from, to) => (machine) => {
  const { source } = lower(machine);
  if (!machine.name.startsWith(name)) return { machine, source };
  expect(source.replace(from, to), 'the change must apply').not.toBe(source);
  return { machine, source: source.replace(from, to) };
};

const refusedFor = (what) => ({
  checked: null,
  problems: [{ code: 'PL2501', message: expect.stringContaining(`disagree on ${what}`) }],
});

describe('the conveniences', () => {
  const { parsed, machines } = analyze(TILL);

  it('are not refused unchanged', async () => {
    expect((await checkMachine(parsed, machines[0], environmentFor({}))).problems).toEqual([]);
  });

  it.each([
    ["another constant in a function's body", '(state[0] < 2)', '(state[0] < 3)', 'the outcome'],
    ['max for min', 'Math.min(', 'Math.max(', 'the next state'],
    ['swapped branches', '? 2 : 1', '? 1 : 2', 'the next state'],
    ['a quantity compared off by one', '> 500', '>= 500', 'the next state'],
    ['a lost stretch', /0,1,500,501/g, '0,1,500', 'the declarations'],
    ['an update that loses a field', '= state[3];', '= 1;', 'the next state'],
    ['a comprehension that ignores its key', 'Math.max(state[0], v0)', 'state[0]', 'the next state'],
    ['a delay below zero', 'Math.max(0, ((', 'Math.max(-9, ((', 'the intents'],
    ['a delay in another unit', '* 1000', '* 60000', 'the intents'],
    ['a `reachable` that is always true', '(state[0] === 2) ? 1 : 0', '1', 'the value of fills'],
  ])('with %s are refused', async (_, from, to, what) => {
    expect(await checkMachine(parsed, machines[0], environmentFor({}), breaking('Till', from, to))).toMatchObject(
      refusedFor(what),
    );
  });

  it('are validated in a sample too', async () => {
    const broken = breaking('Till', 'Math.min(', 'Math.max(');
    expect(await checkMachine(parsed, machines[0], environmentFor({ sample: 5 }), broken)).toMatchObject(
      refusedFor('the next state'),
    );
  });
});

describe('a configuration', () => {
  const text = readFileSync('bench/flash-sale.poly', 'utf8').replace('buyers[5]', 'buyers[2]');
  const { parsed, configurations } = analyze(
    text.replace(
      '  bounds',
      'liveness served: eventually buyers[0] is Served | Gone under fair { buyers[*].Order }\n  bounds',
    ),
  );
  const [configuration] = configurations;

  it('is not refused unchanged', async () => {
    expect((await checkConfiguration(parsed, configuration, environmentFor({}))).problems).toEqual([]);
  });

  it.each([
    ['a wrong wire', 'configuration', /(log\.values\[writes\+\+\] = )state\[\d+\]/, '$10', 'the initial state'],
    [
      'a count that starts at one',
      'configuration',
      /let (v\d+) = 0;\n/,
      'let $1 = 1;\n',
      'the value of never-oversold',
    ],
    [
      'an invariant that is always false',
      'configuration',
      /truths\[probe\+\+\] = \(v\d+ <= .*/,
      'truths[probe++] = 0;',
      'the value of served-means-paid',
    ],
    ['a wrong write', 'Stock', '(state[0] - 1)', '(state[0] - 0)', 'the next state of stock'],
    ['a dropped guard', 'Buyer', /if \(!\(state\[0\] === 0\)\) return \d+;/, '', 'the outcome of buyers[0]'],
    [
      'a message to another instance',
      'Buyer',
      'intents++] = state[1]',
      'intents++] = state[2]',
      'the intents of buyers[0]',
    ],
    [
      'a dropped message',
      'Payments',
      /log\.intentsLength = intents/g,
      'log.intentsLength = 0',
      'the intents of payments',
    ],
    ['a step that throws', 'Payments', 'let writes = 0', 'throw 1; let writes = 0', 'a step of payments'],
  ])('with %s is refused', async (_, name, from, to, what) => {
    expect(await checkConfiguration(parsed, configuration, environmentFor({}), breaking(name, from, to))).toMatchObject(
      refusedFor(what),
    );
  });

  it.each([
    ['a lost input', ({ inputs }) => ({ inputs: inputs.slice(1) })],
    ['another bound', () => ({ transit: 1 })],
    [
      'more fairness',
      ({ properties }) => ({
        properties: properties.map((each) => (each.fair ? { ...each, fair: [...each.fair, []] } : each)),
      }),
    ],
  ])('described with %s is refused', async (_, change) => {
    const description = { ...configuration.description, ...change(configuration.description) };
    expect(await checkConfiguration(parsed, { ...configuration, description }, environmentFor({}))).toMatchObject(
      refusedFor('the declarations'),
    );
  });
});
