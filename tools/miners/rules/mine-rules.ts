import type { CompactLog, Rule, RuleAnswer, RuleRequest } from '@poly-lang/mine/shared';
import { type Variant, variantsOf } from '../variants.ts';
import { boundsRules } from './bounds.ts';
import { Dropped, inListedOrder } from './dropped.ts';
import { type Exceptions, exceptionsIn } from './exceptions.ts';
import { withoutImplied } from './implication.ts';
import { orderRules } from './order.ts';
import { peopleRules } from './people.ts';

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
  const dropped = new Dropped(request);
  const candidates = orderRules(variants, size, request, dropped);
  const [kept, natures] = sift(candidates, variants, size);
  const isKept = new Set(kept);
  for (const rule of candidates)
    if (!isKept.has(rule)) dropped.add(rule, natures.get(rule) === 'chance' ? 'chance' : 'implied');
  const [bounds, people] = [boundsRules(log, request, dropped), peopleRules(log, request, dropped)];
  return {
    rules: [
      ...kept.map((rule): Rule => (natures.get(rule) === 'path' ? { ...rule, tolerated: true } : rule)),
      ...bounds,
      ...people.filter(({ provisional }) => !provisional),
    ].sort(inListedOrder),
    provisional: people.filter(({ provisional }) => provisional),
    dropped: dropped.list(),
    droppedCount: dropped.count,
  };
}
