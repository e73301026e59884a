import { checkSource } from '@poly-lang/api';
import { analyze, parse } from '@poly-lang/lang';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ACCEPTED_PROGRAMS, CONFIGURATION_PROGRAMS, REFUSED_PROGRAMS } from './conformance-programs.ts';
import { thrown } from './dice.ts';
import { systems } from './generator/configurations.ts';
import { programs, smallerPrograms } from './generator/programs.ts';
import { mangled } from './mangling.ts';
import { TIMEOUT_MS, trials } from './settings.ts';

const conformance = () => [...ACCEPTED_PROGRAMS, ...ACCEPTED_PROGRAMS, ...REFUSED_PROGRAMS].map(({ source }) => source);
const generated = () => fc.sample(programs, trials(100));
const wired = () => [...CONFIGURATION_PROGRAMS.map(({ source }) => source), ...fc.sample(systems, trials(40))];

test.each([
  ['conformance', conformance, 1000],
  ['generated', generated, 1000],
  ['configuration', wired, 400],
])('mangled %s programs get a verdict, and never PL2501', { timeout: TIMEOUT_MS }, async (_, corpus, cases) => {
  const [sources, parameters] = [corpus(), trials(cases)];
  const texts = thrown((dice) => mangled(dice, dice.pick(sources), dice.pick(sources)), smallerPrograms);
  const reached = { parser: 0, types: 0, search: 0 };
  const getsVerdict = async (text) => {
    const [parsed, analysis] = [parse(text), analyze(text)];
    for (const { span } of analysis.problems)
      expect(0 <= span.start && span.start <= span.end && span.end <= text.length, 'a span is in the text').toBe(true);
    const { verdict, diagnostics } = await checkSource(text, { maxStates: 12, threads: 1 });
    expect(diagnostics.filter(({ code }) => code === 'PL2501').map(({ message }) => message)).toEqual([]);
    if (!analysis.ok) expect(verdict).toBe('REFUSED');
    reached[!parsed.ok ? 'parser' : verdict === 'REFUSED' ? 'types' : 'search']++;
  };
  await fc.assert(fc.asyncProperty(texts, getsVerdict), parameters);
  for (const [stage, count] of Object.entries(reached)) expect(count, stage).toBeGreaterThan(parameters.numRuns / 10);
});
