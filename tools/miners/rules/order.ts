// The five kinds of rule about order, from one count of each pair of activities.
import { lowerBound, Outline, type Rule, type RuleRequest, type Statement } from '@poly-lang/mine/shared';
import { totalWeight, type Variant } from '../variants.ts';
import type { Dropped } from './dropped.ts';
import { evidenceOf, isBelowChance, measured } from './evidence.ts';

/** A rule that forbids something must surely hold in this share of the cases that had the occasion to break it. */
const OCCASIONS_KEPT_MIN = 0.75;

/** Each counts cases, at `a * size + b`. */
interface Pairs {
  readonly both: Uint32Array;
  readonly startsEarlier: Uint32Array;
  readonly endsEarlier: Uint32Array;
  /** Some `a` is after some `b`. For one activity, that is a repeat. */
  readonly after: Uint32Array;
}

function countPairs(variants: readonly Variant[], size: number): Pairs {
  const [both, startsEarlier, endsEarlier, after] = Array.from({ length: 4 }, () => new Uint32Array(size * size));
  const outline = new Outline(size);
  for (const { trace, weight } of variants) {
    const { first, last, present } = outline.read(trace);
    for (const a of present) {
      for (const b of present) {
        const at = a * size + b;
        both[at] += weight;
        if (first[a] < first[b]) startsEarlier[at] += weight;
        if (last[a] < last[b]) endsEarlier[at] += weight;
        if (last[a] > first[b]) after[at] += weight;
      }
    }
  }
  return { both, startsEarlier, endsEarlier, after };
}

const isTested = (occasions: number, broken: number): boolean =>
  lowerBound(occasions - broken, occasions) >= OCCASIONS_KEPT_MIN;

export function orderRules(variants: readonly Variant[], size: number, request: RuleRequest, dropped: Dropped): Rule[] {
  const { both, startsEarlier, endsEarlier, after } = countPairs(variants, size);
  const cases = totalWeight(variants);
  const rules: Rule[] = [];
  const offer = (statement: Statement, support: number, broken: number): void => {
    const evidence = evidenceOf(support, broken, request);
    if (evidence) rules.push({ ...statement, ...evidence });
    else dropped.doubt(statement, support, broken);
  };
  for (let a = 0; a < size; a++) {
    const withA = both[a * size + a];
    offer({ kind: 'at-most-once', a }, withA, after[a * size + a]);
    for (let b = 0; b < size; b++) {
      if (a === b) continue;
      const [at, withB] = [a * size + b, both[b * size + b]];
      offer({ kind: 'before', a, b }, withB, withB - startsEarlier[at]);
      offer({ kind: 'followed-by', a, b }, withA, withA - endsEarlier[at]);
      const [rarer, either] = [Math.min(withA, withB), withA + withB - both[at]];
      // Two rare activities seldom meet, whatever the process.
      const byChance = (withA * withB) / cases;
      const avoid = isTested(rarer, both[at]) && isBelowChance(both[at], byChance) && both[at] < byChance / 2;
      if (a < b && avoid) offer({ kind: 'never-both', a, b }, either, both[at]);
      else if (a < b && dropped.seemsToHold(rarer, both[at]))
        dropped.add({ kind: 'never-both', a, b, ...measured(either, both[at]) }, 'unproven');
      if (isTested(both[at], after[at])) offer({ kind: 'never-after', a, b }, withB, after[at]);
      else if (dropped.seemsToHold(rarer, after[at])) {
        const areApart = avoid && evidenceOf(either, both[at], request) !== null;
        dropped.add({ kind: 'never-after', a, b, ...measured(withB, after[at]) }, areApart ? 'implied' : 'unproven');
      }
    }
  }
  return rules;
}
