// Each cap of a budget counts in an account: one for each instance or UTC period, and for each module if `per scope`.
import type { BudgetPlan } from '@poly-lang/core';

export type Cap = BudgetPlan['caps'][number];

export interface Account {
  readonly budget: string;
  readonly period: Cap['period'];
  /** The instance for `run`, and otherwise as `2030-01-31T09`, `2030-01-31` or `2030-01`. */
  readonly window: string;
  /** The module, if it counts apart. */
  readonly scope: string | null;
}

const WINDOW_LENGTHS = { hour: 13, day: 10, month: 7 } as const;

export const windowAt = (period: Exclude<Cap['period'], 'run'>, now: number): string =>
  new Date(now).toISOString().slice(0, WINDOW_LENGTHS[period]);

/** The module of `module.Machine`. */
export const scopeOf = (machine: string): string => machine.slice(0, machine.lastIndexOf('.'));

export function accountOf(
  budget: string,
  { period, perScope }: Cap,
  instance: { readonly id: string; readonly machine: string },
  now: number,
): Account {
  const window = period === 'run' ? instance.id : windowAt(period, now);
  return { budget, period, window, scope: perScope && period !== 'run' ? scopeOf(instance.machine) : null };
}
