import type { Truth } from '@poly-lang/core';
import { describe, expect, test } from 'vitest';
import type { Reference } from '../src/index.ts';
import { machine, offer } from './programs.ts';

function counter(property: string): Reference {
  return machine(`
    state { n: 0..9 = 1, action: bool = false }
    action Add(n: 0..3) action Other(k: 0..3)
    effect quiet(by: int) { kind "log" labels { exec } }
    effect loud(by: int) { kind "log" labels { exec } }
    on Add { require n > 0 else reject "zero" n' = pre.n + n emit loud(by: n) }
    ${property}`);
}

describe('a step probe, on Add(0) and Add(2)', () => {
  test.each<[string, Truth, Truth]>([
    ['step property p: post.n == n + 2', 0, 1],
    ['step property p: action == Add implies post.n == pre.n + n', 1, 1],
    ['step property p: Add == action && n == 2 implies false', 2, 0],
    ['step property p: action == Other implies k == 0', 2, 2],
    ['step property p: true && (action == Other implies k == 0)', 1, 1],
    ['step property p: action in { Add } && action is Add | Other && action != Other && n == 1', 1, 1],
    ['step property p: pre.action', 0, 0],
    ['step property p: emits(loud, by: n + 1)', 0, 1],
    ['step property p: emits(loud, by: 1)', 0, 0],
    ['step property p: emits(quiet)', 0, 0],
    ['step property p: emits("log", by: 2)', 0, 1],
    ['reject property p: rejected("zero")', 1, 0],
    ['reject property p: rejected("terminal")', 0, 0],
    ['never p: emit loud(by: n + 1) while false', 0, 1],
    ['never p: emit quiet', 0, 0],
  ])('%s', (property, ...truths) => {
    const reference = counter(property);
    const pre = reference.initial;
    const found = [0, 2].map((n) => {
      const add = offer(reference, 'Add', { n });
      const step = reference.step(pre, add);
      return reference.stepProbes[0](pre, add, step, reference.next(pre, step));
    });
    expect(found).toEqual(truths);
  });
});

describe('a property has its description and state probes', () => {
  const rules = [
    { kind: 'count', effectKind: 'log', limit: 1 },
    { kind: 'before', earlier: 'log', later: 'log' },
  ];
  const fair = [
    [
      { action: 0, perData: true },
      { action: 1, perData: true },
    ],
    [{ action: 1, perData: false }],
  ];
  test.each<[string, object, Truth[]]>([
    ['invariant p: action', { kind: 'invariant' }, [0]],
    ['invariant p: n == 0 implies false', { kind: 'invariant' }, [2]],
    ['never p: emit loud', { kind: 'never', effect: 1 }, [1]],
    ['never p: emit loud while n == 0 implies false', { kind: 'never', effect: 1 }, [1]],
    ['path property p: count("log") < 2 && before("log", "log") per by', { kind: 'path', rules, per: 'by' }, []],
    ['liveness p: eventually n == 9', { kind: 'liveness', eventually: true, cases: 1, fair: [] }, [1, 0]],
    [
      'liveness p: forall i in 1..2: n == i leads to n < i under fair { Add(*) | Other(*), Other }',
      { kind: 'liveness', eventually: false, cases: 2, fair },
      [1, 0, 0, 1],
    ],
  ])('%s', (property, description, truths) => {
    const reference = counter(property);
    expect(reference.description.properties).toStrictEqual([{ name: 'p', ...description }]);
    expect(reference.stateProbes.map((probe) => probe(reference.initial))).toEqual(truths);
  });
});
