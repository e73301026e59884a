import { readFileSync } from 'node:fs';
import { analyze } from '@poly-lang/lang';
import { loadModule, lower } from '@poly-lang/lower';
import { expect, it } from 'vitest';
import { judgeReach } from '../src/reach/index.ts';

const ENVIRONMENT = {
  limits: { maxStates: 1e6, maxMemoryBytes: 2 ** 28, timeoutMs: 60_000 },
  host: { elapsedMs: () => 0, breathe: async () => {}, interrupted: () => false },
};

async function reach(text, setting, members) {
  const program = analyze(text);
  expect(program.problems).toEqual([]);
  const modules = new Map();
  for (const machine of program.machines)
    modules.set(machine.description.name, await loadModule(lower(machine).source));
  const question = { setting, members: members.map((member) => ({ id: 'me', history: [], ...member })) };
  const answers = await judgeReach(
    { programs: [program], moduleOf: (name) => modules.get(name) },
    [question],
    ENVIRONMENT,
  );
  return answers.get(question).kind;
}

const PAIR = `module m
  quantity Cents 0..1000
  opaque Order
  service machine M {
    state { asker: Principal = none, approver: Principal = none, order: Order = none, peer: Ref<M> = none, owed: Cents = 0 }
    action Ask(who: Principal, by: Principal, order: Order, peer: Ref<M>, cents: Cents)
    on Ask {
      require who != by && peer != self && cents > 10 && cents != 500 else reject "no"
      asker' = who approver' = by order' = order peer' = peer owed' = cents
    }
  }`;

it.each([
  ['real identities and amounts', {}, 'reachable'],
  ['one text as identities of two types', { order: 'ann' }, 'reachable'],
  ["a person who is called as the instance is, or 'self'", { asker: 'me', approver: 'self' }, 'reachable'],
  ['none where it is allowed', { peer: null }, 'reachable'],
  ['two identities that must differ', { approver: 'ann' }, 'state'],
  ['none where it is not', { approver: null }, 'state'],
  ['its own Ref', { peer: 'me' }, 'state'],
  ['an amount below a constant', { owed: 10 }, 'state'],
  ['an amount that is singled out', { owed: 500 }, 'state'],
  ['the amount after that', { owed: 501 }, 'reachable'],
  ['a value of another type', { owed: 'much' }, 'state'],
])('a state with %s', async (_, changes, expected) => {
  const state = { asker: 'ann', approver: 'bob', order: 'o-1', peer: 'other', owed: 499, ...changes };
  expect(await reach(PAIR, { machine: 'm.M' }, [{ state }])).toBe(expected);
});

const flow = (property, clause = '') => `module m
  opaque Order
  enum Phase { Idle, Held, Taken }
  machine M {
    state { phase: Phase = Idle, current: Order = none }
    terminal phase == Taken
    action Hold(order: Order) action Drop() action Take()
    effect hold(order: Order) { labels { write:store } }
    effect take(order: Order) { labels { write:store } ${clause} }
    on Hold { require phase == Idle else reject "busy" phase' = Held current' = order emit hold(order) }
    on Drop { require phase == Held else reject "idle" phase' = Idle current' = none }
    on Take { require phase == Held else reject "idle" phase' = Taken emit take(current) }
    path property p: ${property}
  }`;

const [BEFORE, ONCE] = [flow('before("hold", "take") per order'), flow('count("take") <= 1 per order')];

it.each([
  ['its own order was held', BEFORE, 'Held', 'hold a', 'reachable'],
  ['others were held as well', BEFORE, 'Held', 'hold b, hold c, hold d, hold e, hold a', 'reachable'],
  ['only another was held', BEFORE, 'Held', 'hold b', 'history'],
  ['nothing was held', BEFORE, 'Held', '', 'history'],
  ['the rule was broken', BEFORE, 'Held', 'take b, hold a', 'history'],
  ['another was held, and the rule has no `per`', flow('before("hold", "take")'), 'Held', 'hold b', 'reachable'],
  ['it was taken once', ONCE, 'Taken', 'take a', 'reachable'],
  ['it was taken, and could be again', ONCE, 'Held', 'take a', 'history'],
  ['another was taken, and could be again', ONCE, 'Held', 'take b', 'history'],
  ['it was never taken, yet is', ONCE, 'Taken', '', 'history'],
  ['it was taken twice', ONCE, 'Taken', 'take a, take a', 'history'],
  [
    'it was taken, and a claim remembers',
    flow('count("take") <= 1 per order', 'once per order'),
    'Held',
    'take a',
    'reachable',
  ],
  ['an older build emitted no order', ONCE, 'Taken', 'take', 'history'],
])('a history in which %s', async (_, text, phase, emitted, expected) => {
  const history = emitted
    .split(', ')
    .map((each) => each.split(' '))
    .map(([kind, order]) => ({ kind, data: order ? { order } : {} }));
  expect(await reach(text, { machine: 'm.M' }, [{ state: { phase, current: 'a' }, history }])).toBe(expected);
});

it('the instances of a configuration are reachable only there, and together', async () => {
  const text = readFileSync('seeds/booking/booking.poly', 'utf8');
  const guest = (id, progress) => ({ id, state: { progress, seat: 's' } });
  const seat = (holder) => ({ id: 's', state: { status: 'Sold', holder } });
  const within = (roles, members) => reach(text, { configuration: 'bookings.last-seat', roles }, members);
  const all = ['seat', 'guests[0]', 'guests[1]'];
  expect(await reach(text, { machine: 'bookings.Guest' }, [guest('a', 'Booked')])).toBe('state');
  expect(await within(['guests[0]'], [guest('a', 'Booked')])).toBe('reachable');
  expect(await within(all, [seat('a'), guest('a', 'Booked'), guest('b', 'Browsing')])).toBe('reachable');
  expect(await within(all, [seat('b'), guest('a', 'Booked'), guest('b', 'Browsing')])).toBe('state');
  expect(await within(all, [seat('a'), guest('a', 'Booked'), guest('b', 'Booked')])).toBe('state');
});
