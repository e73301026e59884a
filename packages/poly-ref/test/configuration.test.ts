import { expect, test } from 'vitest';
import { prepareConfiguration } from '../src/index.ts';
import { parsed } from './programs.ts';

const system = (items) =>
  prepareConfiguration(
    parsed(`module t const N = 3 def twice(n: int): int = 2 * n enum Phase { Idle, Busy }
      machine Hub { state { last: Ref<Node> = none, all: map<0..2, Ref<Node>> = [none, none, none] } action Poke() }
      machine Node {
        state { n: 0..9 = 1, at: Phase = Idle, hub: Ref<Hub> = none, me: Ref<Node> = self }
        action Go() action Stop()
      }
      configuration c {
        hub: Hub { last: g[1], all: g }
        g[N]: Node { hub: hub, n: twice(1) }
        h[2]: Node { me: self == h[0] ? h[1] : none }
        bounds { transit N }
        ${items}
      }`),
    'c',
  );

test('groups are spread out, and braces replace initial values', () => {
  const { description, initial } = system('inputs { g[1].Stop, g[*].Stop, hub.Poke }');
  expect(description).toMatchObject({ name: 't.c', transit: 3 });
  expect(description.instances.map(({ name }) => name).join(' ')).toBe('hub g[0] g[1] g[2] h[0] h[1]');
  expect(description.inputs.map(({ instance, action }) => `${instance}.${action}`)).toEqual([
    '2.1',
    '1.1',
    '3.1',
    '0.0',
  ]);
  expect(initial[0]).toEqual(['g[1]', ['g[0]', 'g[1]', 'g[2]']]);
  expect(initial[3]).toEqual([2, 0, 'hub', 'g[2]']);
  expect(initial.slice(4).map((state) => state[3])).toEqual(['h[1]', null]);
});

test.each([
  'g[2].n == 7 && init(g[2].n) == 2',
  'g[2] is Busy && g[0] is Phase.Idle && g[0].at is Idle',
  'sum(g[*].n) == 11 && count(g[*] is Busy) == 1',
  'any(g[*] is Busy) && !all(g[*] is Busy)',
  'sum(g[*].n - init(g[*].n)) == 5',
  'count(g[*].n * 3 > sum(g[*].n) + count(h[*] is Idle)) == 1',
  'count(hub.last == g[*]) == 1 && hub.all == g',
  'forall i in g: g[i].me == g[i]',
  '[for i in g: g[i].n] == [2, 2, 7]',
  'exists hub in h: hub == 1',
])('%s', (condition) => {
  const { initial, stateProbes } = system(`invariant yes: ${condition} invariant no: !(${condition})`);
  const states = initial.with(3, [7, 1, 'hub', 'g[2]']);
  expect(stateProbes.map((probe) => probe(states))).toEqual([1, 0]);
});

test('a fair group with `g[*]` is one for each index of the largest group', () => {
  const { description, stateProbes } = system(`inputs { hub.Poke, g[*].Go, h[*].Go }
    liveness l: forall i in h: eventually h[i] is Busy under fair { h[*].Go | hub.Poke | g[*].Go, g[0].Go }`);
  const [{ cases, fair }] = description.properties;
  expect([cases, stateProbes.length]).toEqual([2, 4]);
  expect(fair.map((group) => group.map(({ action }) => action))).toEqual([[4, 0, 1], [5, 0, 2], [0, 3], [1]]);
});
