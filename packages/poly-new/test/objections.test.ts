import { expect, it } from 'vitest';
import { environmentFor } from '../../poly-api/src/environment.ts';
import { judge } from '../src/draft.ts';

const checker = { environment: () => environmentFor({ threads: 1 }), render: () => '' };

const DRAFT = `module shop
const MOST = 1
const LAMPS = 2
def fits(n: int): bool = n <= MOST
service machine Lamp {
  state { level: 0..3 = 0 }
  def dim(): bool = fits(level)
  action Up()
  on Up { require level < 2 else reject "full" level' = level + 1 }
  invariant gentle: level > 0 implies dim()
  reachable blinding: level == 3
}
configuration hall {
  lamps[LAMPS]: Lamp
  inputs { lamps[*].Up }
  bounds { transit 1 }
  invariant one-lit: count(lamps[*].level > 0) <= 1
}`;

it.each([
  ['const MOST = 1', 'const MOST = 2', ['reworded gentle']],
  ['n <= MOST', 'n <= MOST + 1', ['reworded gentle']],
  ['= fits(level)', '= true', ['reworded gentle']],
  ['implies dim()', 'implies dim() || true', ['reworded gentle']],
  ['level > 0 implies dim()', '(level > 0 implies dim()) && true', ['reworded gentle']],
  ['reachable blinding: level == 3', '', ['dropped blinding']],
  ['level == 3', 'level == 2', ['reworded blinding']],
  ['> 0) <= 1', '> 0) <= 2', ['reworded one-lit']],
  ['const LAMPS = 2', 'const LAMPS = 1', ['reworded one-lit']],
  [/configuration.*/s, '', ['dropped one-lit']],
  ['configuration hall', 'configuration lobby', []],
  ['implies dim()', 'implies level < 3 && dim()', []],
  ['const MOST = 1', '// The most.\nconst MOST =\n 1\nconst OTHER = 5', []],
])('once its properties are broken, changing %s to %j meets %j', async (from, to, expected) => {
  const { newlyBroken } = await judge(DRAFT, [], checker);
  expect(newlyBroken.map(({ name }) => name)).toEqual(['gentle', 'blinding', 'one-lit']);
  const { objections } = await judge(DRAFT.replace(from, to), newlyBroken, checker);
  expect(objections.map(({ kind, property }) => `${kind} ${property}`)).toEqual(expected);
});

it.each([
  ['invariant fine: fits(1) && min(1, 2) == 1', ['no-property']],
  ['invariant fine: dim() || true', []],
])('a draft whose only property is %j meets %j', async (property, expected) => {
  const { objections } = await judge(DRAFT.replace(/invariant gentle.*/s, `${property} }`), [], checker);
  expect(objections.map(({ kind }) => kind)).toEqual(expected);
});
