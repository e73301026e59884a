import { expect, it } from 'vitest';
import { card, GRADED_CARD, replying, THOROUGH, workplace } from './drafters.ts';

const WEAK = card();

function draft(replies, ...flags) {
  const place = workplace();
  place.pin(replying(...replies));
  const report = place.json(['new', 'p', 'gift cards', '--rounds', String(replies.length), ...flags]);
  return { ...place, report, verdicts: report.rounds.map(({ verdict }) => verdict) };
}

it('the survivors of a CLEAN draft go back, until its properties catch enough', () => {
  const { report, verdicts, calls, read } = draft([WEAK, GRADED_CARD]);
  expect(verdicts).toEqual(['UNDERPOWERED', 'CLEAN']);
  expect(calls()[1].prompt).toMatch(/- +held' = n\n +\+ +held' = held\n.*Hold\(n: 1\).*mutant: +accepted; no change/s);
  expect(report).toMatchObject({ status: 0, grade: { verdict: 'CLEAN', files: [{ file: 'p/shop.poly' }] } });
  expect(read('p/drafting/transcript.md')).toContain('### Grade');
});

it('a draft that stays below the minimum is UNDERPOWERED, and the one that catches most is kept', () => {
  const weaker = card({ promise: 'invariant covered: held <= 5' });
  const { report, read, run } = draft([WEAK, weaker]);
  expect(report).toMatchObject({ status: 2, verdict: 'UNDERPOWERED', keptRound: 1 });
  expect(read('p/shop.poly')).toBe(WEAK);
  expect(run(['new', 'q', 'gift cards', '--rounds', '1']).stdout).toMatch(/less than 80%.*\n {2}poly grade q\n$/s);
});

it.each([
  ['20%', expect.objectContaining({ min: 20 })],
  ['0', null],
])('--min %s lets a weak draft pass', (min, grade) => {
  expect(draft([WEAK], '--min', min).report).toMatchObject({ status: 0, grade });
});

it('a property that was once broken may be strengthened', () => {
  const stronger = card({ promise: THOROUGH.replace('held <= balance', 'held >= 0 && held <= balance') });
  expect(draft([card({ guard: 'n <= balance' }), WEAK, stronger]).verdicts).toEqual([
    'FINDINGS',
    'UNDERPOWERED',
    'CLEAN',
  ]);
});

it.each([
  ['a new property that is broken', card({ promise: `${THOROUGH}\n  invariant frugal: balance > 0` }), 2],
  ['an old one that is', card({ guard: 'n <= balance' }), 1],
])('a weak draft gives way only to a fault that it was hiding: %s', (_, second, keptRound) => {
  expect(draft([WEAK, second]).report.keptRound).toBe(keptRound);
});
