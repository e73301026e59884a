import { checkSource } from '@poly-lang/api';
import { analyze } from '@poly-lang/lang';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectAgreement } from './agreement.ts';
import { ACCEPTED_PROGRAMS } from './conformance-programs.ts';
import { thrown } from './dice.ts';
import { programs, smallerPrograms } from './generator/programs.ts';
import { withFault } from './mangling.ts';
import { TIMEOUT_MS, trials } from './settings.ts';

const STATES_MAX = 600;
const STEPS_MAX = 10_000;

const CODES = `PL1301 PL3001 PL3002 PL3003 PL3004 PL3102 PL3201 PL3301 PL3901 PL3902 PL4001 PL4002 PL4003 PL4004 PL4005
  PL5409 PL6301`.split(/\s+/);

/** What the corpus must show, lest the two checkers agree only because there is nothing to find. */
const SIGHTS = {
  ...Object.fromEntries(CODES.map((code) => [code, (result) => result.diagnostics.some((each) => each.code === code)])),
  'a clean verdict': ({ verdict }) => verdict === 'CLEAN',
  'over 50 states': ({ checked }) => checked[0].states > 50,
  'a witness of over 4 steps': anyWitness(({ steps, loop }) => loop === undefined && steps.length > 4),
  'a state reached in several steps': ({ checked }) =>
    checked[0].properties.some(({ witness }) => witness?.steps.length > 1),
  'a pause': anyWitness(({ steps, loop }) => loop === steps.length),
  'a loop of several steps': anyWitness(({ steps, loop }) => loop < steps.length - 1),
  'an unsolicited step': anyWitness(({ steps }) => steps.some(({ unsolicited }) => unsolicited)),
};

function anyWitness(wanted) {
  return ({ diagnostics }) => diagnostics.some(({ witness }) => witness && wanted(witness));
}

test.each(ACCEPTED_PROGRAMS)('the naive checker agrees on $name', async ({ source }) => {
  const result = await checkSource(source, { maxStates: STATES_MAX });
  expect(expectAgreement(source, result, STATES_MAX)).toBe(true);
});

// Written machines go through phases, so their witnesses are deeper and their fairness matters more.
test('the naive checker agrees on conformance machines with a fault put in', { timeout: TIMEOUT_MS }, async () => {
  const mutants = thrown((dice) => withFault(dice, dice.pick(ACCEPTED_PROGRAMS).source), smallerPrograms);
  const agrees = async (source) => {
    fc.pre(analyze(source).ok);
    const result = await checkSource(source, { maxStates: STATES_MAX });
    fc.pre(result.diagnostics.every(({ code }) => code !== 'PL0902'));
    fc.pre(result.checked.every(({ validated }) => validated <= STEPS_MAX));
    expectAgreement(source, result, STATES_MAX);
  };
  await fc.assert(fc.asyncProperty(mutants, agrees), trials(200));
});

test('random machines are accepted, and the naive checker agrees on them', { timeout: TIMEOUT_MS }, async () => {
  const parameters = trials(400);
  const unseen = new Set(Object.keys(SIGHTS));
  let compared = 0;
  const agrees = async (source) => {
    const result = await checkSource(source, { maxStates: STATES_MAX });
    if (expectAgreement(source, result, STATES_MAX)) compared++;
    for (const sight of unseen) if (SIGHTS[sight](result)) unseen.delete(sight);
  };
  await fc.assert(fc.asyncProperty(programs, agrees), parameters);
  expect([...unseen]).toEqual([]);
  expect(compared).toBeGreaterThan(0.95 * parameters.numRuns);
});
