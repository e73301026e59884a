// A check offers only what is inside the domains. At run time anything may come, as JSON, so here the lowered module
// with its codec and poly-ref are each given the same JSON, and must make the same of it.
import { analyze } from '@poly-lang/lang';
import * as lowering from '@poly-lang/lower';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ACCEPTED_PROGRAMS } from './conformance-programs.ts';
import { thrown } from './dice.ts';
import { programs } from './generator/programs.ts';
import { jsonOfPlaces, SELF, spoiled, UNSTORED } from './json-values.ts';
import { referencesOf } from './references.ts';
import { SEED, TIMEOUT_MS, trials } from './settings.ts';

const isStored = (digest) => digest !== UNSTORED;

/** Both sides are functions from a request to one of these, or to `{ outcome, state, intents }` when they accept. */
const ILL_TYPED_STATE = { outcome: 'ill-typed state' };
const ILL_TYPED_DATA = { outcome: 'ill-typed data' };

async function loweredSide(machine) {
  const module = await lowering.loadModule(lowering.lower(machine).source);
  const [codec, log] = [lowering.createCodec(module, SELF), lowering.newLog(module)];
  return (request) => {
    const state = lowering.stateFromJson(codec, request.state);
    if (!state) return ILL_TYPED_STATE;
    const offer = lowering.offerFromJson(codec, request, isStored);
    if (!offer) return ILL_TYPED_DATA;
    const outcome = module.step(state, offer.action, offer.data, 0, offer.facts, log);
    if (outcome === lowering.UNHANDLED) return { outcome: 'unhandled' };
    if (outcome !== lowering.ACCEPTED) return { outcome: module.reasons[outcome] };
    lowering.applyWrites(log, state);
    const intents = codec.formsAndIntents(log).map(([, intent]) => intent);
    return { outcome: 'accepted', state: lowering.stateToJson(codec, state), intents };
  };
}

const referenceSide = (reference) => (request) => {
  const state = reference.stateFromJson(request.state);
  if (!state) return ILL_TYPED_STATE;
  const offer = reference.offerFromJson(request.action, request.data, request.claims);
  if (!offer) return ILL_TYPED_DATA;
  const step = reference.step(state, offer);
  if (step.outcome !== 'accepted') return { outcome: step.reason ?? step.outcome };
  return { outcome: 'accepted', state: reference.stateToJson(reference.next(state, step)), intents: step.intents };
};

/** Text, because `toEqual` misreads an object with a key such as `constructor`. It keeps -0 and Infinity apart. */
function shown(value) {
  const sorted = (part) => Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  return JSON.stringify(value, (_, part) => {
    if (typeof part === 'number') return Object.is(part, -0) ? '#-0' : `#${part}`;
    return typeof part === 'object' && part !== null && !Array.isArray(part) ? sorted(part) : part;
  });
}

/** The first machine of a program, and a function that puts a request to both sides and returns the shared outcome. */
async function bothSidesOf(source) {
  const analysis = analyze(source);
  expect(analysis.ok, analysis.problems[0]?.message).toBe(true);
  const [{ reference }] = referencesOf(source, { self: SELF, isStored });
  const [lowered, defined] = [await loweredSide(analysis.machines[0]), referenceSide(reference)];
  const outcomeOf = (request) => {
    const [found, wanted] = [lowered(request), defined(request)];
    if (shown(found) !== shown(wanted)) expect(shown(found), JSON.stringify(request)).toBe(shown(wanted));
    return wanted.outcome;
  };
  return { reference, outcomeOf };
}

function requestsTo({ description: { fields, actions }, initial, stateToJson }) {
  return thrown((dice) => {
    const jsonOf = (places) => {
      const json = jsonOfPlaces(dice, places, dice.pick([0, 20, 70]));
      return dice.chance(10) ? spoiled(dice, json) : json;
    };
    const { name, params, claims } = dice.pick(actions);
    return {
      state: dice.chance(15) ? stateToJson(initial) : jsonOf(fields),
      action: dice.chance(2) ? dice.pick(['toString', '__proto__', '', name.normalize('NFD')]) : name,
      data: jsonOf(params),
      claims: dice.chance(10) ? undefined : jsonOf(claims ?? []),
    };
  });
}

async function outcomesOf(source, parameters) {
  const { reference, outcomeOf } = await bothSidesOf(source);
  return fc.sample(requestsTo(reference), parameters).map(outcomeOf);
}

const EXAMPLE = `module examples
type Span = { to: int check 0..3 }
claims Caller { id: Principal, level: int check 0..1, note: Content }
service machine M {
  state { n: int check 0..1 = 0, cells: map<0..1, bool> = [false, false] }
  action Strict(x: 0..9 check 0..1)
  action Grow(x: int check 0..1 disclosed)
  action Divide(x: int check 1..2 disclosed)
  action Read(x: int check 0..1 disclosed)
  action Write(x: int check 0..1 disclosed)
  action Loop(x: int check 0..1 disclosed)
  action Skip(x: int check 1..2 disclosed)
  action Walk(x: Span check { { to: 0 }, { to: 1 } } disclosed)
  action Turn(x: int check 2..2 disclosed)
  action Weigh(x: Conf)
  action Name(x: Principal)
  action File(x: Content)
  action Sign(x: Content)
  on Strict { n' = x }
  on Grow { n' = x * 2 + n }
  on Divide { n' = 2 / x + 2 % x }
  on Read { require !cells[x] else reject "set" n' = 0 }
  on Write { cells' = cells with [x] = true }
  on Loop { n' = 0 for i in 0..x { cells' = cells with [i] = true } }
  on Skip { require x == 0 || 1 / x == 1 else reject "no" n' = 0 }
  on Walk { n' = 0 for i in 0..x.to { cancel t[i] } }
  on Turn { n' = 0 for i in 0..(x + 3) % 5 { cancel t[i] } }
  on Weigh { require x >= 0.9 else reject "unsure" n' = 1 }
  on Name { n' = 0 }
  on File { n' = 0 }
  on Sign by who: Caller { n' = who.level }
}`;

const CALLER = { id: 'ann', level: 1, note: 'sha256:kept' };
const OUTSIDE = 'outside-check-domain';

test.each([
  ['Strict', 1, undefined, 'accepted'],
  ['Strict', 2, undefined, OUTSIDE],
  ['Strict', 10, undefined, 'ill-typed data'],
  ['Grow', 2 ** 52 - 1, undefined, 'accepted'],
  ['Grow', 2 ** 52, undefined, OUTSIDE],
  ['Grow', 2 ** 53, undefined, 'ill-typed data'],
  ['Divide', -5, undefined, 'accepted'],
  ['Divide', 0, undefined, OUTSIDE],
  ['Read', 2, undefined, OUTSIDE],
  ['Write', -1, undefined, OUTSIDE],
  ['Loop', -4, undefined, 'accepted'],
  ['Loop', 2, undefined, OUTSIDE],
  ['Skip', 0, undefined, 'accepted'],
  ['Walk', { to: -1 }, undefined, 'accepted'],
  ['Walk', { to: 2 }, undefined, OUTSIDE],
  ['Turn', 1, undefined, 'accepted'],
  ['Weigh', 0.899, undefined, 'unsure'],
  ['Weigh', 0.957, undefined, 'accepted'],
  ['Weigh', 0.9001, undefined, 'ill-typed data'],
  ['Name', null, undefined, OUTSIDE],
  ['Name', '', undefined, 'ill-typed data'],
  ['File', null, undefined, 'accepted'],
  ['File', UNSTORED, undefined, 'content-missing'],
  ['Sign', null, { ...CALLER, extra: 1 }, 'accepted'],
  ['Sign', UNSTORED, undefined, 'claims-unverified'],
  ['Sign', null, { ...CALLER, level: '1' }, 'claims-unverified'],
  ['Sign', UNSTORED, { ...CALLER, level: 2 }, OUTSIDE],
  ['Sign', null, { ...CALLER, note: null }, OUTSIDE],
  ['Sign', null, { ...CALLER, note: UNSTORED }, 'content-missing'],
])('%s(%j) by %j is %s', async (action, x, claims, outcome) => {
  const { outcomeOf } = await bothSidesOf(EXAMPLE);
  expect(outcomeOf({ state: { n: 0, cells: [false, false] }, action, data: { x }, claims })).toBe(outcome);
});

test.each([{ name: 'the example', source: EXAMPLE }, ...ACCEPTED_PROGRAMS])(
  'any JSON means the same to both sides of $name',
  { timeout: TIMEOUT_MS },
  async ({ source }) => {
    expect(await outcomesOf(source, trials(400))).toContain('accepted');
  },
);

test('any JSON means the same to both sides of a random machine', { timeout: TIMEOUT_MS }, async () => {
  const seen = new Set();
  const agrees = async (source) => {
    for (const outcome of await outcomesOf(source, { seed: SEED + source.length, numRuns: 150 })) seen.add(outcome);
  };
  await fc.assert(fc.asyncProperty(programs, agrees), trials(250));
  const rows = ['terminal', 'unhandled', OUTSIDE, 'claims-unverified', 'content-missing', 'busy', 'accepted'];
  expect([...rows, 'ill-typed state', 'ill-typed data'].filter((row) => !seen.has(row))).toEqual([]);
});
