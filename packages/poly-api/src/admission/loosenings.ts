// Where a build asks less of the gate than an earlier one did. Deleting a limit is not a way past it.
import { type BudgetPlan, type EffectLimits, type Manifest, showDuration } from '@poly-lang/core';
import { exceeds, NO_LIMITS } from '@poly-lang/gate';
import type { GateRecord } from '@poly-lang/trust';
import type { Raised } from './objections.ts';

type Effect = GateRecord['effects'][number];
type Cap = BudgetPlan['caps'][number];
type Cost = EffectLimits['costs'][number];

/** Each lies within one of the next. */
const CALENDAR: readonly Cap['period'][] = ['hour', 'day', 'month'];

const effectsOf = ({ machines }: Manifest): Effect[] =>
  machines.flatMap(({ name: machine, effects }) =>
    effects.map(({ name, kind, limits }) => ({ name: `${machine}.${name}`, kind, limits: limits ?? NO_LIMITS })),
  );

/** Undefined where no effect has a clause, so that such a certificate is as it always was. */
export function gateRecord(manifest: Manifest): GateRecord | undefined {
  const [effects, { budgets = [], sources }] = [effectsOf(manifest), manifest];
  if (effects.every(({ limits }) => limits === NO_LIMITS)) return undefined;
  return { effects, budgets, trusted: sources.flatMap(({ name, trusted, keys }) => (trusted ? { name, keys } : [])) };
}

const costsAsMuch = (was: Cost, now: Cost): boolean =>
  was.budget === now.budget &&
  ('param' in was ? 'param' in now && now.param === was.param : 'amount' in now && !exceeds(was.amount, now.amount));

function keepsAudience(was: NonNullable<EffectLimits['audience']>, now: EffectLimits['audience']): boolean {
  if (!now || (was.owner !== null && was.owner !== now.owner)) return false;
  return now.classes.every((name) => was.classes.includes(name));
}

/** The clauses of `was` that `now` does not make good, as they were written. */
function lostClauses(was: EffectLimits, now: EffectLimits): string[] {
  const { audience, freshnessMs } = was;
  const isUsed = ({ credential, scopes }: EffectLimits['uses'][number]): boolean =>
    now.uses.some((each) => each.credential === credential && scopes.every((scope) => each.scopes.includes(scope)));
  return [
    ...was.envelopes.filter((param) => !now.envelopes.includes(param)).map((param) => `envelope ${param}`),
    ...(audience && !keepsAudience(audience, now.audience)
      ? [`audience ${audience.classes.at(-1)}${audience.owner ? ` for ${audience.owner}` : ''}`]
      : []),
    ...(freshnessMs !== null && (now.freshnessMs ?? Infinity) > freshnessMs
      ? [`freshness ${showDuration(freshnessMs)}`]
      : []),
    ...was.costs
      .filter((cost) => !now.costs.some((each) => costsAsMuch(cost, each)))
      .map((cost) => `budget ${cost.budget} cost ${'param' in cost ? cost.param : cost.amount}`),
    ...was.uses
      .filter((use) => !isUsed(use))
      .map(({ credential, scopes }) => `uses ${credential} { ${scopes.join(', ')} }`),
  ];
}

/** Itself, and each new effect of its kind. If it is gone, any new effect may be it under another name and kind. */
function heirsOf(was: Effect, earlier: GateRecord, now: readonly Effect[]): Effect[] {
  const isSame = (a: Effect, b: Effect): boolean => a.name === b.name && a.kind === b.kind;
  const isGone = !now.some((each) => isSame(each, was));
  const isNew = (effect: Effect): boolean => !earlier.effects.some((each) => isSame(each, effect));
  return now.filter((each) => each.name === was.name || (isNew(each) && (isGone || each.kind === was.kind)));
}

function effectChanges(earlier: GateRecord, now: readonly Effect[]): Raised[] {
  const heirs = earlier.effects.map((was) => heirsOf(was, earlier, now));
  return now.flatMap((effect) => {
    const forebears = earlier.effects.filter((_, at) => heirs[at].includes(effect));
    const losses = forebears.flatMap(({ name, limits }) =>
      lostClauses(limits, effect.limits).map((clause) => `\`${clause}\`${name === effect.name ? '' : ` of ${name}`}`),
    );
    const message = `the effect ${effect.name} drops or loosens ${losses.join(', ')}`;
    return losses.length > 0 ? { id: `loosened:${effect.name}`, message } : [];
  });
}

function holdsAsTight(was: Cap, now: Cap): boolean {
  const spans = was.period === 'run' ? ['run'] : CALENDAR.slice(CALENDAR.indexOf(was.period));
  return spans.includes(now.period) && (was.perScope || !now.perScope) && !exceeds(now.amount, was.amount);
}

function budgetLosses(was: BudgetPlan, now: BudgetPlan): string[] {
  const caps = was.caps.filter((cap) => was.unit !== now.unit || !now.caps.some((each) => holdsAsTight(cap, each)));
  return [
    ...caps.map(
      ({ amount, period, perScope }) => `cap ${was.unit} ${amount} per ${period}${perScope ? ' per scope' : ''}`,
    ),
    ...(was.onExhausted === 'deny' && now.onExhausted !== 'deny' ? ['on exhausted deny'] : []),
  ].map((clause) => `\`${clause}\``);
}

function budgetChanges(earlier: GateRecord, budgets: readonly BudgetPlan[]): Raised[] {
  return earlier.budgets.flatMap((was) => {
    const [id, now] = [`budget:${was.name}`, budgets.find(({ name }) => name === was.name)];
    if (!now) return { id, message: `the budget ${was.name} is gone` };
    const losses = budgetLosses(was, now);
    return losses.length > 0 ? { id, message: `the budget ${was.name} drops or loosens ${losses.join(', ')}` } : [];
  });
}

/** Trust opens nothing but an `envelope`, so the first of those may come with its sources. */
function sourceChanges(earlier: GateRecord, { sources }: Manifest): Raised[] {
  if (earlier.effects.every(({ limits }) => limits.envelopes.length === 0)) return [];
  return sources.flatMap(({ name, trusted, keys }) => {
    if (!trusted) return [];
    const [id, was] = [`trusted:${name}`, earlier.trusted.find((each) => each.name === name)];
    if (!was) return { id, message: `the source ${name} is newly trusted` };
    const added = keys.filter((key) => !was.keys.includes(key));
    return added.length > 0
      ? { id, message: `the trusted source ${name} may now be named by ${added.join(', ')}` }
      : [];
  });
}

export function looseningsSince(earlier: GateRecord | undefined, manifest: Manifest): Raised[] {
  if (!earlier) return [];
  return [
    ...effectChanges(earlier, effectsOf(manifest)),
    ...budgetChanges(earlier, manifest.budgets ?? []),
    ...sourceChanges(earlier, manifest),
  ];
}
