import { type CompactLog, RULE_KINDS, type Rule, type RuleAnswer, type RuleRequest } from '@poly-lang/mine/shared';
import { type Variant, variantsOf } from '../variants.ts';
import { boundsRules } from './bounds.ts';
import { type Exceptions, exceptionsIn } from './exceptions.ts';
import { withoutImplied } from './implication.ts';
import { orderRules } from './order.ts';
import { peopleRules } from './people.ts';

const DROPPED_LISTED_MAX = 2000;

const listed = (a: Rule, b: Rule): number =>
  RULE_KINDS.indexOf(a.kind) - RULE_KINDS.indexOf(b.kind) || b.support - a.support;

/** A rule that turns out to be no firm one cannot stand in for others, so what it implied comes back to be judged. */
function sift(
  candidates: readonly Rule[],
  variants: readonly Variant[],
  size: number,
): [Rule[], Map<Rule, Exceptions>] {
  const natures = new Map<Rule, Exceptions>();
  const judge = exceptionsIn(variants, size);
  for (;;) {
    const firm = candidates.filter((rule) => (natures.get(rule) ?? 'slips') === 'slips');
    const kept = withoutImplied(firm, size, () => true);
    const unjudged = kept.filter((rule) => rule.broken > 0 && !natures.has(rule));
    if (unjudged.length > 0) {
      for (const [at, nature] of judge(unjudged).entries()) natures.set(unjudged[at], nature);
      continue;
    }
    const isTolerated = (rule: Rule): boolean => natures.get(rule) === 'path';
    return [withoutImplied([...kept, ...candidates.filter(isTolerated)], size, isTolerated), natures];
  }
}

export function mineRules(log: CompactLog, request: RuleRequest): RuleAnswer {
  const size = log.activities.length;
  const variants = variantsOf(log);
  const candidates = orderRules(variants, size, request);
  const [kept, natures] = sift(candidates, variants, size);
  const people = peopleRules(log, request);
  const isKept = new Set(kept);
  const dropped = candidates.filter((rule) => !isKept.has(rule)).sort((a, b) => b.support - a.support);
  return {
    rules: [
      ...kept.map((rule): Rule => (natures.get(rule) === 'path' ? { ...rule, tolerated: true } : rule)),
      ...boundsRules(log, request),
      ...people.filter(({ provisional }) => !provisional),
    ].sort(listed),
    provisional: people.filter(({ provisional }) => provisional),
    dropped: dropped
      .slice(0, DROPPED_LISTED_MAX)
      .sort(listed)
      .map((rule) => ({ ...rule, reason: natures.get(rule) === 'chance' ? 'chance' : 'implied' })),
    droppedCount: dropped.length,
  };
}
