import type { Json, Value } from '@poly-lang/core';
import { expect, test } from 'vitest';
import { machine } from './programs.ts';

const DECLS = `enum Key { __proto__, b }  type Door = Shut | Ajar { gap: 0..3 }  type Pair = { constructor: bool }
               claims Who { id: Principal }`;

function read(type: string, json: string): Value | undefined {
  const reference = machine(`state { b: bool = false } action A(p: ${type})`, DECLS);
  return reference.offerFromJson('A', { p: JSON.parse(json) })?.data[0];
}

test.each<[string, string, Value]>([
  ['-1..1', '-0', 0],
  ['0..9 check 0..1', '9', 9],
  ['Conf', '0.57', 570],
  ['Conf', '-0', 0],
  ['Principal', 'null', null],
  ['Key', '"b"', 1],
  ['Door', '"Shut"', [0]],
  ['Door', '{ "Ajar": { "gap": 2 } }', [1, 2]],
  ['map<Key, bool>', '{ "b": false, "__proto__": true }', [true, false]],
  ['map<0..1, Pair>', '[{ "constructor": true }, { "constructor": false }]', [[true], [false]]],
])('%s reads %s', (type, json, value) => {
  expect(read(type, json)).toEqual(value);
});

test.each([
  ['bool', '0'],
  ['string check { "a" }', 'null'],
  ['0..9', '10'],
  ['0..9', '1.5'],
  ['int check 0..1', '9007199254740992'],
  ['Conf', '0.0005'],
  ['Conf', '1.001'],
  ['Principal', '""'],
  ['Key', '"toString"'],
  ['Door', '"Ajar"'],
  ['Door', '{ "Shut": {} }'],
  ['Door', '{ "Ajar": { "gap": 1 }, "Shut": {} }'],
  ['Pair', '{ "other": true }'],
  ['Pair', '{ "constructor": true, "other": true }'],
  ['map<0..1, bool>', '[true]'],
  ['map<0..1, bool>', '{ "0": true, "1": true }'],
  ['map<Key, bool>', '[true, true]'],
])('%s refuses %s', (type, json) => {
  expect(read(type, json)).toBeUndefined();
});

test('a state survives the round trip, with __proto__ as an own key', () => {
  const reference = machine(
    'state { __proto__: map<Key, Door> = { __proto__: Shut, b: Ajar { gap: 1 } }, r: Ref<M> = self }',
    DECLS,
    { self: 'i-1' },
  );
  const text = '{"__proto__":{"__proto__":"Shut","b":{"Ajar":{"gap":1}}},"r":"i-1"}';
  expect(JSON.stringify(reference.stateToJson(reference.initial))).toBe(text);
  expect(reference.stateFromJson(JSON.parse(text))).toEqual(reference.initial);
  expect(reference.stateFromJson({ r: null })).toBeNull();
});

test.each<[string, Json, Json, unknown]>([
  ['A', {}, { id: 'ann', issuer: 'x' }, { action: 0, data: [], claims: ['ann'] }],
  ['A', {}, { id: 3 }, { action: 0, data: [], claims: null }],
  ['B', {}, { id: 'ann' }, { action: 1, data: [], claims: null }],
  ['B', { extra: 1 }, null, null],
  ['B', [], null, null],
  ['toString', {}, null, null],
])('the offer of %s with %j by %j is %j', (action, data, claims, offer) => {
  const reference = machine('state { b: bool = false } action A() action B() on A by w: Who { reject "no" }', DECLS);
  expect(reference.offerFromJson(action, data, claims)).toEqual(offer);
});
