import { expect, it } from 'vitest';
import { dataOf } from '../../packages/poly-api/src/serving/data.ts';

const PARAMS = Object.entries({
  order: { kind: 'identity', type: 'OrderId' },
  letter: { kind: 'identity', type: 'Content' },
  note: { kind: 'string' },
  cents: { kind: 'int' },
  urgent: { kind: 'bool' },
  how: { kind: 'union' },
}).map(([name, shape]) => ({ name, shape }));

it.each([
  [[], {}],
  [['order=0123', 'cents=-5', 'urgent=true'], { order: '0123', cents: -5, urgent: true }],
  [['order=none', 'letter=none'], { order: 'none', letter: null }],
  [['note={a=b', 'how=Post'], { note: '{a=b', how: 'Post' }],
  [['how={"Card":{"last":4}}'], { how: { Card: { last: 4 } } }],
  [['cents=010'], { cents: '010' }],
  [[' {"note": "a=b"}'], { note: 'a=b' }],
])('%j is read by the types of the parameters', (operands, data) => {
  expect(dataOf(operands, PARAMS)).toEqual(data);
});

it.each([
  [['4000'], 'NAME=VALUE pairs'],
  [['{"cents":1}', 'order=A'], 'NAME=VALUE pairs'],
  [['cents=1', 'cents=2'], 'gives cents twice'],
  [['{cents:1}'], 'The data is not valid JSON'],
  [['how={'], 'The value of how is not valid JSON'],
])('%j is refused', (operands, message) => {
  expect(() => dataOf(operands, PARAMS)).toThrow(message);
});
