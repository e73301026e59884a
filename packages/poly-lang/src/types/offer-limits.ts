import { type Item, LIMITS } from '@poly-lang/core';
import { reportOverLimit, type Unit } from './scope.ts';

interface ActionCost {
  readonly where: Extract<Item, { kind: 'action' }>;
  readonly offers: number;
  readonly parts: number;
  readonly size: number;
}

/** Returns the work of one state's steps. An infinite domain has been reported as PL1101. */
export function checkOfferLimits(unit: Unit, costs: readonly ActionCost[]): number {
  const total = (what: string, limit: number, weight: (cost: ActionCost) => number): number => {
    const weigh = (cost: ActionCost): number => cost.offers * weight(cost) || 0;
    const sum = costs.reduce((soFar, cost) => soFar + weigh(cost), 0);
    if (sum <= limit || unit.problems.some(({ code }) => code === 'PL1101')) return sum;
    const { where } = costs.reduce((worst, cost) => (weigh(cost) > weigh(worst) ? cost : worst));
    const hint = `check the parameters of \`${where.name.text}\` on a few values, as in \`amount: 1..50000 check { 1, 2, 50000 }\`.`;
    reportOverLimit(unit, where, what, limit, hint);
    return sum;
  };
  total('the number of steps offered in one state', LIMITS.offers, () => 1);
  total('the size of the data offered in one state', LIMITS.offerParts, ({ parts }) => parts);
  return total('the work of the steps offered in one state', LIMITS.workPerState, ({ size }) => size);
}
