import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../../../test/cli.ts';
import { replacedOnce } from './broken-engine.ts';
import { checkModel, FORMAL, formal } from './model-checker.ts';

const SPEC = formal('Wave.tla');
const STATES = { chain: 590, 'diamond-endings': 3933, 'diamond-locks': 7584, pair: 1505 };

/** A property, a configuration, and a change to the model that must break that property. */
const FAULTS = [
  ['DirtyIsAnsweredOnce', 'chain', 'CanResolve(n) == n', 'CanResolve(n) == FALSE /\\ n'],
  ['DirtyIsAnsweredOnce', 'chain', '(Listeners(n) \\ dirty)', 'Listeners(n)'],
  ['JoinRunsOnce', 'diamond-locks', 'n \\in news /\\ Settled(n)', 'n \\in news'],
  ['JoinRunsOnce', 'chain', "Result(n))]\n  /\\ news' = news \\ {n}", "Result(n))]\n  /\\ news' = news"],
  ['LockedIsSilent', 'chain', 'IsFree(n)     == locks[n] = {} /\\', 'IsFree(n)     =='],
  ['EqualIsResolved', 'chain', 'Head(held[n]) # cache[n]', 'TRUE'],
  ['DirtyComesFirst', 'chain', 'CanSend(n)    == n \\in dirty /\\', 'CanSend(n)    =='],
  ['NoRunOnSentinel', 'pair', 'Settled(n) /\\ HasInputs(n)', 'Settled(n)'],
  ['EndedIsSilent', 'pair', 'locks[n] = {} /\\ ended[n] = "none"', 'locks[n] = {}'],
  ['ResumeReleasesItsOwn', 'diamond-locks', '= locks[n] \\ {id}]', '= {}]'],
  ['NothingIsStale', 'chain', 'news \\cup Listeners(n)', 'news'],
  ['WavesEnd', 'chain', '(held[n] # <<>> \\/ (ending[n] = "none" /\\ ~Settled(n)))', 'cache[n] # 0'],
];

/** Only one property is left in, so that no other can be what fails. */
function asking(model: string, property: string): string {
  const [constants] = formal(`${model}.cfg`).split('INVARIANTS');
  return `${constants}${property === 'WavesEnd' ? 'PROPERTY' : 'INVARIANT'} ${property}\n`;
}

it('every configuration is checked, and every property has a fault', () => {
  const files = readdirSync(FORMAL).filter((file) => file.endsWith('.cfg'));
  expect(files.sort()).toEqual(Object.keys(STATES).map((model) => `${model}.cfg`));
  const properties = formal('chain.cfg').split('INVARIANTS')[1].replace('PROPERTY', '').match(/\w+/g);
  expect(new Set(FAULTS.map(([property]) => property))).toEqual(new Set(properties));
});

describe('tla-checker', () => {
  it.each(Object.entries(STATES))('finds that all holds of %s, in %i states', (model, states) => {
    expect(checkModel(SPEC, formal(`${model}.cfg`))).toMatchObject({ success: true, states_explored: states });
  });

  it.each(FAULTS)('finds %s broken in a faulty %s', (property, model, from, to) => {
    expect(checkModel(replacedOnce(SPEC, from, to), asking(model, property))).toMatchObject({
      error_type: property === 'WavesEnd' ? 'LivenessViolation' : 'InvariantViolation',
    });
  });

  it.each(['sentinel', 'active', 'paused', 'errored', 'completed', 'torn-down'])('reaches the state %s', (status) => {
    const spec = replacedOnce(SPEC, 'WavesEnd ', `Never == Status(1) # "${status}"\nWavesEnd `);
    expect(checkModel(spec, asking('pair', 'Never')).error_type).toBe('InvariantViolation');
  });
});

describe.skipIf(!process.env.TLA2TOOLS_JAR)('TLC, where TLA2TOOLS_JAR is set', () => {
  function tlc(spec: string, cfg: string): string {
    const cwd = folderWith({ 'Wave.tla': spec, 'Wave.cfg': cfg });
    const args = ['-cp', resolve(process.env.TLA2TOOLS_JAR ?? ''), 'tlc2.TLC', 'Wave'];
    const { stdout, stderr, error } = spawnSync('java', args, { cwd, encoding: 'utf8' });
    if (error) throw error;
    return stdout + stderr;
  }

  it.each(Object.entries(STATES))('finds that all holds of %s, in %i states', (model, states) => {
    const output = tlc(SPEC, formal(`${model}.cfg`));
    expect(output).toContain('No error has been found');
    expect(output.replaceAll(',', '')).toContain(` ${states} distinct states found`);
  });

  it.each(FAULTS)('finds %s broken in a faulty %s', (property, model, from, to) => {
    expect(tlc(replacedOnce(SPEC, from, to), asking(model, property))).toMatch(
      property === 'WavesEnd' ? /Temporal propert.* violated/ : `Invariant ${property} is violated`,
    );
  });
});
