// Random runs in place of the whole search. They are taken in batches, so memory does not grow with their number.
import { type Problem, verdictOf } from '@poly-lang/core';
import { type Conclusions, noConclusions } from '../conclusions.ts';
import type { Environment } from '../environment.ts';
import { Budget, Stopped } from '../search/budget.ts';
import type { Examination, Heading, Subject } from '../subject.ts';
import { shorten } from './shorten.ts';
import { onlyInitial, walk } from './walk.ts';

/** The first batch is small, so that a shallow fault is found at once. */
const [FIRST_BATCH_STATES, BATCH_STATES_MAX] = [2000, 64_000];

const isSame = (a: Pick<Problem, 'subject'> & { code: string }, b: typeof a): boolean =>
  a.code === b.code && a.subject === b.subject;

function gather(all: Conclusions, { problems, assumptions, statuses, paths }: Conclusions): void {
  all.problems.push(...problems.filter((problem) => !all.problems.some((known) => isSame(known, problem))));
  all.assumptions.push(...assumptions.filter((premise) => !all.assumptions.some((known) => isSame(known, premise))));
  for (const [at, status] of statuses.entries()) {
    if (all.statuses[at] === 'unknown') [all.statuses[at], all.paths[at]] = [status, paths[at]];
  }
}

/** It ends after the first batch that has a finding. */
export async function examineSample(
  heading: Heading,
  subject: Subject,
  { runs: runsMax, seed }: NonNullable<Environment['sample']>,
  { limits, host, onProgress }: Environment,
): Promise<Examination> {
  const conclusions = noConclusions(heading.machine);
  const counts = { states: 0, transitions: 0, validated: 0 };
  const sample = { runs: 0, steps: 0, seed };
  const newBudget = (): Budget =>
    new Budget(limits, host, () => onProgress({ machine: heading.name, ...counts, waiting: runsMax - sample.runs }));
  const hasFinding = (): boolean => conclusions.problems.some(({ code }) => verdictOf(code) === 'FINDINGS');
  let stop: Stopped | null = null;

  for (
    let size = FIRST_BATCH_STATES;
    !stop && sample.runs < runsMax && !hasFinding();
    size = Math.min(2 * size, BATCH_STATES_MAX)
  ) {
    const budget = newBudget();
    const met = onlyInitial(subject.model, budget);
    let failure: unknown;
    try {
      while (sample.runs < runsMax && met.count < size) {
        sample.steps += await walk(subject.model, met, seed, sample.runs + 1, budget);
        sample.runs++;
        if (budget.due(100)) await budget.breathe();
      }
    } catch (error) {
      // The states that were met are still examined. If a broken module caused this, that shows it as such.
      failure = error;
    }
    const batch = await subject.examine(met);
    if (failure && !(failure instanceof Stopped)) throw failure;
    for (const key of ['states', 'transitions', 'validated'] as const) counts[key] += batch[key];
    gather(conclusions, batch.conclusions);
    stop = failure instanceof Stopped ? failure : batch.stop;
  }
  for (const [at, problem] of conclusions.problems.entries())
    conclusions.problems[at] = await shorten(subject, problem, newBudget);
  return { conclusions, ...counts, sample, stop };
}
