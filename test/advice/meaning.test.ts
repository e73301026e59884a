// The gate's reading of each kind of rule, a step at a time, beside the miner's reading of a whole case.
import { advise, remember } from '@poly-lang/gate';
import { breaches, NOBODY } from '@poly-lang/mine/shared';
import fc from 'fast-check';
import { expect, it } from 'vitest';

const ACTIONS = ['A', 'B', 'C'];
const params = [{ name: 'n', shape: { kind: 'int' } }];
const machine = { name: 'm.M', actions: ACTIONS.map((name) => ({ name, params, claims: null })), effects: [] };

const TIES = {
  before: { b: 'B' },
  'followed-by': { b: 'B' },
  'at-most-once': {},
  'never-both': { b: 'B' },
  'never-after': { b: 'B' },
  bounds: { value: 'data.n' },
  'different-people': { b: 'B', people: ['caller', 'caller'] },
};

const anyStep = fc.record({ action: fc.nat(2), n: fc.nat(9), person: fc.integer({ min: NOBODY, max: 2 }) });

it.each(Object.entries(TIES))(
  'an ended instance breaks %s just where the miner says that its case does',
  (kind, tie) => {
    const statement = { kind, a: 0, ...(tie.b && { b: 1 }), field: 'n', min: 1, max: 8 };
    const real = { record: '', by: '', rule: statement, tie: { a: 'A', ...tie } };
    const findings = new Set();
    fc.assert(
      fc.property(fc.array(anyStep, { maxLength: 7 }), (steps) => {
        const log = {
          activities: ACTIONS,
          starts: [0, steps.length],
          steps: Uint16Array.from(steps, ({ action }) => action),
          people: steps.map(({ person }) => person),
          numbers: [{ name: 'n', events: [...steps.keys()], values: steps.map(({ n }) => n) }],
        };
        const seen = steps.map(({ action, n, person }, at) => ({
          seq: at + 1,
          action: ACTIONS[action],
          data: { n },
          caller: person === NOBODY ? undefined : `p${person}`,
        }));
        const memory = seen.reduce((before, step) => remember(real, before, step), {});
        const [advice] = advise([real], [memory], { machine, isTerminal: true, effect: '' });
        findings.add(advice?.finding);
        expect(advice?.finding === 'broken').toBe([...breaches(log, [statement])].length > 0);
      }),
      { seed: 8, numRuns: 500 },
    );
    expect([...findings]).toEqual(expect.arrayContaining(['broken', 'kept', undefined]));
  },
);

it('says that it cannot tell where the build of the instance lacks an action', () => {
  const real = { record: '', by: '', rule: { kind: 'before', b: 'b' }, tie: { a: 'Gone', b: 'B' } };
  const memory = remember(real, {}, { seq: 1, action: 'B', data: {} });
  expect(advise([real], [memory], { machine, isTerminal: false, effect: '' })).toMatchObject([
    { finding: 'unknown', message: "in this instance's build, m.M has no action Gone" },
  ]);
});
