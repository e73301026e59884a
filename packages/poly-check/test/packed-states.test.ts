import { readFileSync } from 'node:fs';
import { checkSource } from '@poly-lang/api';
import { expect, it } from 'vitest';

const bench = (model) => readFileSync(`bench/${model}.poly`, 'utf8');

async function counts(text) {
  const { verdict, checked } = await checkSource(text);
  return [verdict, checked.at(-1)?.states, checked.at(-1)?.transitions];
}

it('two of the four orders have 33² states, and 52 steps for each state of the other', async () => {
  const two = bench('orders-4').replaceAll('0..3', '0..1').replace('BLANK, BLANK, ', '');
  expect(await counts(two)).toEqual(['CLEAN', 33 * 33, 2 * 33 * 52]);
});

it('three of the six orders of parcels have 10³ states', async () => {
  const three = bench('parcels-6').replaceAll('0..5', '0..2').replace('0, 0, 0, ', '');
  expect(await counts(three)).toEqual(['CLEAN', 1000, 2700]);
});

it('a write that puts back what an earlier one changed leaves the state as it was', async () => {
  const text = `module t service machine M {
    state { m: map<0..1, 0..1> = [0, 0] }
    action Flip(i: 0..1, j: 0..1)
    on Flip { require i == j else reject "apart" m' = m with [i] = 1 m' = m with [j] = 0 }
  }`;
  expect(await counts(text)).toEqual(['CLEAN', 1, 2]);
});

it('a configuration has room for every state and message that its domains allow', async () => {
  const text = `module t
  service machine Box {
    state { last: Principal = none, peer: Ref<Box> = none }
    action Tell(who: Principal, peer: Ref<Box>)
    action Hear(who: Principal, from: Ref<Box>)
    on Tell { require last != who && peer != none else reject "told" last' = who send peer <- Hear(who: who, from: self) }
    on Hear { last' = none peer' = from }
  }
  configuration pair { boxes[2]: Box inputs { boxes[*].Tell } bounds { transit 2 } }`;
  expect((await counts(text)).slice(1)).toEqual([4093, 42_948]);
});
