import { type Evidence, lowerBound, type RuleRequest } from '@poly-lang/mine/shared';

/** One way of going wrong that surely takes more of the log than this is part of the process, and no slip. */
const SLIPS_SHARE_MAX = 0.025;

export const isTooCommonForSlips = (count: number, total: number): boolean =>
  lowerBound(count, total) > SLIPS_SHARE_MAX;

/** `fitted` cases were used to choose the rule, and prove nothing. */
export function measured(support: number, broken: number, fitted = 0): Evidence {
  return { support, broken, confidence: Math.floor(lowerBound(support - broken - fitted, support) * 10_000) / 10_000 };
}

/** Null when the rule does not hold often enough. */
export function evidenceOf(support: number, broken: number, request: RuleRequest, fitted = 0): Evidence | null {
  const isSure = lowerBound(support - broken - fitted, support) >= request.confidence;
  return isSure && !(request.exact && broken > 0) ? measured(support, broken, fitted) : null;
}

/** Whether a count is too far below what chance would give, by about three standard deviations of a Poisson count. */
export const isBelowChance = (seen: number, expected: number): boolean =>
  Math.sqrt(expected) - Math.sqrt(seen + 0.75) > 1.3;
