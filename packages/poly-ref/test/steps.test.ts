import type { Json } from '@poly-lang/core';
import { describe, expect, test } from 'vitest';
import { machine, offer, outcome } from './programs.ts';

describe('the step table takes the first row that applies', () => {
  const desk = (done: boolean) =>
    machine(
      `state { done: bool = ${done} } terminal done
       action Go(n: 0..9 check 0..3, body: Content) action Idle()
       guard all when action == Go && n == 1 reject "first-guard"
       guard all when action != Go || (action == Go && n in { 1, 2 }) reject "second-guard"
       on Go by who: Staff { require n == 0 else reject "handler" done' = true }`,
      'claims Staff { id: Principal, rank: 0..9 check 0..1, badge: Content }',
      { self: 'self', isStored: (digest) => digest === 'kept' },
    );
  const staff = { id: 'ann', rank: 1, badge: 'kept' };

  test.each<[string, Json, Json | undefined, Json]>([
    ['a parameter outside its domain', { n: 4, body: 'lost' }, undefined, 'outside-check-domain'],
    ['missing claims', { n: 1, body: 'lost' }, undefined, 'claims-unverified'],
    ['ill-typed claims', { n: 1, body: 'lost' }, { ...staff, rank: 10 }, 'claims-unverified'],
    ['a claim outside its domain', { n: 1, body: 'lost' }, { ...staff, rank: 2 }, 'outside-check-domain'],
    ['a claim that is none', { n: 1, body: 'lost' }, { ...staff, id: null }, 'outside-check-domain'],
    ['a missing body in the data', { n: 1, body: 'lost' }, staff, 'content-missing'],
    ['a missing body in the claims', { n: 1, body: null }, { ...staff, badge: 'lost' }, 'content-missing'],
    ['two guards', { n: 1, body: 'kept' }, staff, 'first-guard'],
    ['one guard', { n: 2, body: null }, staff, 'second-guard'],
    ['a failed require', { n: 3, body: null }, staff, 'handler'],
    ['nothing in the way', { n: 0, body: null }, staff, { done: true }],
  ])('%s', (_, data, claims, expected) => {
    expect(outcome(desk(false), 'Go', data, claims)).toEqual(expected);
    expect(outcome(desk(true), 'Go', data, claims)).toBe('terminal');
  });

  test('an action without a handler meets terminal, and no guard', () => {
    expect([outcome(desk(true), 'Idle'), outcome(desk(false), 'Idle')]).toEqual(['terminal', 'unhandled']);
  });
});

describe('the domain of a parameter', () => {
  const decls = `type R = { n: 0..9 check 0..1 }  type Open = { n: 0..9 check 0..1 disclosed }
                 type U = A | B { who: Principal }`;
  test.each<[string, Json, boolean]>([
    ['string check { "a" }', 'b', false],
    ['string check { "a" } disclosed', 'b', true],
    ['map<0..1, int> check 0..1', [0, 2], false],
    ['R', { n: 2 }, false],
    ['Open', { n: 2 }, true],
    ['R check { { n: 5 } }', { n: 5 }, true],
    ['R check { { n: 5 } }', { n: 0 }, false],
    ['U', 'A', true],
    ['U', { B: { who: null } }, false],
    ['Principal', 'anyone', true],
    ['Ref<M>', null, true],
    ['Conf', 0.123, true],
  ])('%s holds %j: %s', (type, p, inside) => {
    const reference = machine(`state { b: bool = false } action Go(p: ${type}) on Go { b' = true }`, decls);
    expect(outcome(reference, 'Go', { p })).toEqual(inside ? { b: true } : 'outside-check-domain');
  });
});

describe('a disclosed value rejects the step when evaluation meets', () => {
  const run = (body: string, n: number): Json =>
    outcome(
      machine(
        `state { m: map<0..2, bool> = [false, false, false], b: bool = false }
         action Go(n: int check 1..2 disclosed) on Go { b' = true ${body} }`,
        'type Box = { n: 0..3 }',
      ),
      'Go',
      { n },
    );

  test.each<[string, string, number, number]>([
    ['a zero divisor', 'let x = 6 / n', 7, 0],
    ['a zero modulus', 'let x = 6 % n', 7, 0],
    ['an index past the end', 'let x = m[n]', 0, 3],
    ['a negative index', 'let x = m[n + 0]', 0, -1],
    ['an entry key outside the map', "m' = m with [n] = true", 0, 3],
    ['an overflow', 'let x = n + 1', 2 ** 53 - 2, 2 ** 53 - 1],
    ['an overflow in a sum', 'let x = sum i in 0..1: n', 2 ** 52 - 1, 2 ** 52],
    ['only what && lets it reach', 'let x = n < 9 && m[n]', 9, 8],
    ['a for beyond its top', 'for i in 0..n { }', 2, 3],
    ['a for beyond the top of a sum of ranges', 'let k = n * 2 + 1 for i in 0..k - n { }', 3, 4],
    ['a for beyond the top of a remainder', 'for i in 0..n % 5 { }', 7, 8],
    ['a for beyond the top of a list', 'for i in 0..[n, 4][0] { }', 4, 5],
    ['a for beyond the top of a record part', 'let r = { n: n } for i in 0..r.n { }', 3, 4],
  ])('%s', (_, body, harmless, harmful) => {
    expect(run(body, harmless)).toMatchObject({ b: true });
    expect(run(body, harmful)).toBe('outside-check-domain');
  });
});

describe('writes', () => {
  test.each<[string, string, Json]>([
    ['read the state before the step', "a' = b b' = a", { a: [3, 4], b: [1, 2] }],
    ['to one entry leave the later', "a' = a with [0] = 7 a' = a with [0] = a[0] + 7", { a: [8, 2], b: [3, 4] }],
    ['to two entries both apply', "for i in 0..1 { a' = a with [i] = a[1 - i] }", { a: [2, 1], b: [3, 4] }],
    ['from another map copy it', "a' = b with [0] = 7", { a: [7, 4], b: [3, 4] }],
    ['from a let of the same name copy it', "let a = b a' = a with [0] = 7", { a: [7, 4], b: [3, 4] }],
    ['are kept even outside the type', "a' = a with [1] = b[1] * 9", { a: [1, 36], b: [3, 4] }],
  ])('%s', (_, body, post) => {
    const map = 'map<0..1, 0..9>';
    const reference = machine(`state { a: ${map} = [1, 2], b: ${map} = [3, 4] } action Go() on Go { ${body} }`);
    expect(outcome(reference, 'Go')).toEqual(post);
    expect(reference.stateToJson(reference.initial)).toEqual({ a: [1, 2], b: [3, 4] });
  });
});

describe('match runs the first arm that fits', () => {
  const reference = machine(
    `state { out: 0..9 = 0 } action Go(p: Parcel)
     on Go { match p {
       Box { size: 0 } => out' = 1
       Box { tint: Red, sealed: true } => out' = 2
       Box { size: out, tint: _ } => out' = out + 2
       Note { to: none } => out' = 6
       Parcel.Note { to: self } => out' = 7
       other => if other is Note { out' = 8 } else { out' = 9 }
     } }`,
    'enum Tint { Red, Blue } type Parcel = Empty | Box { size: 0..3, tint: Tint, sealed: bool } | Note { to: Ref<M> }',
  );
  test.each<[Json, number]>([
    [{ Box: { size: 0, tint: 'Red', sealed: true } }, 1],
    [{ Box: { size: 1, tint: 'Red', sealed: true } }, 2],
    [{ Box: { size: 3, tint: 'Red', sealed: false } }, 5],
    [{ Note: { to: null } }, 6],
    [{ Note: { to: 'self' } }, 7],
    [{ Note: { to: 'A' } }, 8],
    ['Empty', 9],
  ])('%j', (p, out) => {
    expect(outcome(reference, 'Go', { p })).toEqual({ out });
  });
});

describe('intents', () => {
  const reference = machine(
    `state { till: Ref<Till> = none } action Go(n: 0..3) action Wake(c: Conf) action Stop()
     effect log(a: int, b: Side) { labels { exec } }
     decision ask() -> bool { labels { exec } timeout 1s failed -> Stop() }
     on Go { emit log(b: Left, a: n) decide ask() send till <- Pay(self, Left) after 2s -> Wake(1) as t[n] cancel u
             require n > 0 else reject "zero" }
     on Stop { till' = none }`,
    `enum Side { Right, Left } enum Hand { Left }
     machine Till { state { b: bool = false } action Pay(from: Ref<M>, side: Side) }`,
  );
  const step = (action: string, data: Json = {}) => reference.step(reference.initial, offer(reference, action, data));

  test('leave in text order, with arguments in parameter order', () => {
    expect(step('Go', { n: 2 })).toMatchObject({
      writeCount: 0,
      intents: [
        { kind: 'emit', effect: 0, args: [2, 1] },
        { kind: 'emit', effect: 1, args: [] },
        { kind: 'send', target: null, action: 'Pay', args: ['self', 1] },
        { kind: 'after', delayMs: 2000, action: 1, args: [1000], timer: { name: 't', index: [2] } },
        { kind: 'cancel', timer: { name: 'u', index: [] } },
      ],
    });
  });

  test('of a rejected step do not reach the next one', () => {
    expect(step('Go', { n: 0 })).toBe(step('Go', { n: 0 }));
    expect(step('Stop')).toMatchObject({ writeCount: 1, intents: [] });
  });
});
