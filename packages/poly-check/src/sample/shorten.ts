import type { Problem } from '@poly-lang/core';
import { type Budget, Stopped } from '../search/budget.ts';
import type { Subject } from '../subject.ts';
import { offersBehind } from '../witness/witness.ts';
import { replay } from './walk.ts';

/** In states examined, so that a witness is shortened alike on every machine. */
const EFFORT_MAX = 200_000;

const offersOf = ({ witness }: Problem): readonly number[] => (witness && offersBehind.get(witness)) ?? [];

/** Leaves out ever smaller stretches of the run, and then pairs of steps, for as long as the same finding comes of it. */
export async function shorten(subject: Subject, found: Problem, newBudget: () => Budget): Promise<Problem> {
  let best = found;
  let effort = 0;

  async function improves(offers: readonly number[]): Promise<boolean> {
    const budget = newBudget();
    effort += offers.length + 20;
    if (effort % 16 === 0) await budget.breathe();
    const { conclusions, stop } = await subject.examine(replay(subject.model, offers, budget));
    if (stop) throw stop;
    const same = conclusions.problems.find(
      ({ code, subject: about }) => code === found.code && about === found.subject,
    );
    if (!same || offersOf(same).length >= offersOf(best).length) return false;
    best = same;
    return true;
  }

  async function leaveOutStretches(size: number): Promise<void> {
    for (let at = 0; at < offersOf(best).length && effort < EFFORT_MAX; ) {
      if (!(await improves(offersOf(best).toSpliced(at, size)))) at += size;
    }
  }

  /** A step and the one that undoes it can often go only together. */
  async function leaveOutAPair(): Promise<boolean> {
    const offers = offersOf(best);
    for (let second = 1; second < offers.length; second++) {
      for (let first = 0; first < second && effort < EFFORT_MAX; first++) {
        if (await improves(offers.toSpliced(second, 1).toSpliced(first, 1))) return true;
      }
    }
    return false;
  }

  try {
    for (let length = Number.POSITIVE_INFINITY; offersOf(best).length < length; ) {
      length = offersOf(best).length;
      for (let size = length >> 1 || 1; size > 0; size >>= 1) await leaveOutStretches(size);
      if (offersOf(best).length === length) await leaveOutAPair();
    }
  } catch (error) {
    // The finding stands, with the witness in hand.
    if (!(error instanceof Stopped)) throw error;
  }
  return best;
}
