import { checkSource } from '@poly-lang/api';
import { analyze } from '@poly-lang/lang';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectAgreement } from './agreement.ts';
import { CONFIGURATION_PROGRAMS } from './conformance-programs.ts';
import { thrown } from './dice.ts';
import { systems } from './generator/configurations.ts';
import { smallerPrograms } from './generator/programs.ts';
import { withFault } from './mangling.ts';
import { TIMEOUT_MS, trials } from './settings.ts';

const STATES_MAX = 600;

const CODES = 'PL3004 PL3102 PL3301 PL3901 PL3902 PL3904 PL5301 PL5401 PL5402 PL5404 PL5408'.split(' ');

const anyWitness = (wanted) => (_, diagnostics) => diagnostics.some(({ witness }) => witness && wanted(witness));
const isDelivery = ({ sentAt }) => sentAt !== undefined;

/** What the corpus must show, lest the two checkers agree only because there is nothing to find. */
const SIGHTS = {
  ...Object.fromEntries(
    CODES.map((code) => [code, (_, diagnostics) => diagnostics.some((each) => each.code === code)]),
  ),
  'no diagnostic': (_, diagnostics) => diagnostics.length === 0,
  'over 100 states': ({ states }) => states > 100,
  'a state reached in several steps': ({ properties }) => properties.some(({ witness }) => witness?.steps.length > 1),
  'a witness of over 4 steps': anyWitness(({ steps, loop }) => loop === undefined && steps.length > 4),
  'a message that is not accepted': anyWitness(({ steps }) => steps.some(({ stepKind }) => stepKind !== 'accepted')),
  'a pause': anyWitness(({ steps, loop }) => loop === steps.length),
  'a loop with a delivery': anyWitness(({ steps, loop }) => loop !== undefined && steps.slice(loop).some(isDelivery)),
};

test.each(CONFIGURATION_PROGRAMS)('the naive checker agrees on $name', async ({ source }) => {
  const result = await checkSource(source, { maxStates: STATES_MAX });
  expect(expectAgreement(source, result, STATES_MAX)).toBe(true);
});

test('the naive checker agrees on conformance configurations with a fault put in', {
  timeout: TIMEOUT_MS,
}, async () => {
  const mutants = thrown((dice) => withFault(dice, dice.pick(CONFIGURATION_PROGRAMS).source), smallerPrograms);
  const agrees = async (source) => {
    fc.pre(analyze(source).ok);
    expectAgreement(source, await checkSource(source, { maxStates: STATES_MAX }), STATES_MAX);
  };
  await fc.assert(fc.asyncProperty(mutants, agrees), trials(60));
});

test('random configurations are accepted, and the naive checker agrees on them', { timeout: TIMEOUT_MS }, async () => {
  const parameters = trials(300);
  const unseen = new Set(Object.keys(SIGHTS));
  let compared = 0;
  const agrees = async (source) => {
    const result = await checkSource(source, { maxStates: STATES_MAX });
    if (!expectAgreement(source, result, STATES_MAX)) return;
    compared++;
    for (const checked of result.checked.filter(({ kind }) => kind === 'configuration')) {
      const diagnostics = result.diagnostics.filter(({ machine }) => machine === checked.name);
      for (const sight of unseen) if (SIGHTS[sight](checked, diagnostics)) unseen.delete(sight);
    }
  };
  await fc.assert(fc.asyncProperty(systems, agrees), parameters);
  expect([...unseen]).toEqual([]);
  expect(compared).toBeGreaterThan(0.75 * parameters.numRuns);
});
