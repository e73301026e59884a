import { describe, expect, test } from 'vitest';
import { machine, outcome } from './programs.ts';

const DECLS = `
  enum Light { Red, Off }  enum Fan { Slow, Off }  enum Odd { true, none, Other }
  type Door = Shut | Ajar { gap: 0..3, by: Principal }
  type Point = { x: 0..9, y: 0..9 }`;

const FIELDS = `
  light: Light = Off, fan: Fan = Off, odd: Odd = true, door: Door = Ajar { by: none, gap: 2 },
  point: Point = { y: 2, x: 1 }, row: map<0..2, 0..9> = [4, 5, 6], lit: map<Light, bool> = { Off: false, Red: true },
  owner: Principal = none, peer: Ref<M> = self, Slow: 0..9 = 7`;

function evaluated(type: string, zero: string, expr: string): unknown {
  const reference = machine(`state { ${FIELDS}, out: ${type} = ${zero} } action Go() on Go { out' = ${expr} }`, DECLS);
  return (outcome(reference, 'Go') as { out: unknown }).out;
}

describe('integer expressions', () => {
  test.each<[string, number]>([
    ['1 + 2 * 3 - 4', 3],
    ['-7 / 2', -3],
    ['7 / -2', -3],
    ['-7 % 2', -1],
    ['7 % -2', 1],
    ['-1 / 2', 0],
    ['-4 % 2', 0],
    ['0 * -3', 0],
    ['-(0)', 0],
    ['-0', 0],
    ['9007199254740991 / 9007199254740990', 1],
    ['point.y', 2],
    ['pre.point.x', 1],
    ['row[2]', 6],
    ['[3, 8][1]', 8],
    ['{ 1: 3, 0: 8 }[1]', 3],
    ['{ Off: 3, Red: 8 }[light]', 3],
    ['{ y: 3, x: 8 }.x', 8],
    ['Slow', 7],
    ['sum i in 0..2: row[i]', 15],
    ['sum i in 0..1: sum i in 2..3: i', 10],
    ['count l in Light: lit[l]', 1],
  ])('%s is %i', (expr, value) => {
    expect(evaluated('-99..99', '0', expr)).toBe(value);
  });
});

describe('conditions', () => {
  test.each<[string, boolean]>([
    ['false implies false implies false', true],
    ['true || false && false', true],
    ['!(1 < 2)', false],
    ['2 <= 2 && 2 >= 2 && !(2 > 2)', true],
    ['"a" != "b"', true],
    ['light == Off && Off == fan', true],
    ['Off == Red', false],
    ['Light.Off == light', true],
    ['light in { Red, Off }', true],
    ['Off in { light }', true],
    ['lit[Off]', false],
    ['odd == true && true == odd && odd != none && true != Other', true],
    ['door is Ajar', true],
    ['door is Door.Shut', false],
    ['door == Ajar { gap: 2, by: owner }', true],
    ['door == Door.Ajar { gap: 1, by: none }', false],
    ['door != Shut', true],
    ['{ x: 1, y: 2 } == point', true],
    ['row == [4, 5, 7]', false],
    ['[Off, light][0] == light', true],
    ['[none, owner] == [none, none]', true],
    ['none == owner && peer == self', true],
    ['forall i in 0..2: row[i] > 4', false],
    ['exists i in 0..2: row[i] > 5', true],
  ])('%s is %s', (expr, value) => {
    expect(evaluated('bool', 'false', expr)).toBe(value);
  });
});

describe('a bare name', () => {
  test.each<[string, string, number]>([
    ['is a parameter before a field', "out' = n", 2],
    ['is a let before a parameter', "let n = n + 1 out' = n", 3],
    ['is a let only within its block', 'if true { let n = 9 if n == 0 { reject "no" } } out\' = n', 2],
    ['is the field after pre, whatever shadows it', "let n = 5 out' = pre.n + n", 6],
  ])('%s', (_, body, out) => {
    const reference = machine(`state { n: 0..9 = 1, out: 0..9 = 0 } action Go(n: 0..3) on Go { ${body} }`);
    expect(outcome(reference, 'Go', { n: 2 })).toEqual({ n: 1, out });
  });
});
