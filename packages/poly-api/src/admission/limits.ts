// What a program declares for the gate, as the manifest holds it.
import type { BudgetPlan, Clause, Decl, EffectLimits, EffectPlan, Expr, Module } from '@poly-lang/core';
import { Fault, type Settings } from '@poly-lang/project/settings';

/** The parser has worked each amount out to a literal. */
const amountOf = (expr: Expr): string =>
  expr.kind === 'decimal' ? expr.text : String(expr.kind === 'int' && expr.value);

/** A likely name for the variable that holds a credential's secret. */
export const variableOf = (credential: string): string => `${credential.toUpperCase().replace(/\W/g, '_')}_KEY`;

export function budgetPlan({ name, caps, onExhausted }: Extract<Decl, { kind: 'budget' }>): BudgetPlan {
  return {
    name: name.text,
    unit: caps[0]?.unit.text ?? '',
    caps: caps.map(({ amount, period, perScope }) => ({ amount: amountOf(amount), period, perScope })),
    onExhausted: onExhausted ?? 'deny',
  };
}

export const audienceOrders = ({ decls }: Module): string[][] =>
  decls.flatMap((decl) => (decl.kind === 'audience' ? [decl.classes.map(({ text }) => text)] : []));

function classesUpTo(parsed: Module, highest: string): string[] {
  const order = audienceOrders(parsed).find((classes) => classes.includes(highest)) ?? [];
  return order.slice(0, order.indexOf(highest) + 1);
}

/** Undefined for an effect that has none. */
export function limitsOf(parsed: Module, clauses: readonly Clause[]): EffectLimits | undefined {
  const all = <Kind extends Clause['kind']>(kind: Kind) =>
    clauses.filter((each): each is Extract<Clause, { kind: Kind }> => each.kind === kind);
  const [audience] = all('audience');
  const limits: EffectLimits = {
    envelopes: all('envelope').map(({ param }) => param.text),
    audience: audience
      ? { classes: classesUpTo(parsed, audience.audience.text), owner: audience.owner?.text ?? null }
      : null,
    freshnessMs: all('freshness')[0]?.ageMs ?? null,
    costs: all('budget').map(({ budget, cost }) => ({
      budget: budget.text,
      ...(cost.kind === 'name' ? { param: cost.name } : { amount: amountOf(cost) }),
    })),
    uses: all('uses').map(({ credential, scopes }) => ({
      credential: credential.text,
      scopes: scopes.map(({ text }) => text),
    })),
  };
  return Object.values(limits)
    .flat()
    .some((part) => part !== null)
    ? limits
    : undefined;
}

/**
 * `granted` are the credentials that the program declares. One of them is attached only to an effect that `uses` it, or
 * poly.json would be a way round its grant. And what an effect `uses` is attached, unless poly.json names another.
 */
export function withCredential(settings: Settings, plan: EffectPlan, granted: readonly string[]): EffectPlan {
  const { kind, performer, limits } = plan;
  if (performer.kind === 'host') return plan;
  const used = limits?.uses.map(({ credential }) => credential) ?? [];
  const named = performer.kind === 'http' ? [performer.credential ?? []].flat() : performer.credentials;
  const ungranted = named.find((name) => granted.includes(name) && !used.includes(name));
  if (ungranted !== undefined) {
    throw new Fault(
      `"${kind}" is given the credential ${ungranted}, and would need no grant for it. Add \`uses ${ungranted} { … }\` to the effect`,
    );
  }
  if (named.length > 0 || used.length === 0) return plan;
  const unmapped = used.find((name) => !settings.credentials.some((each) => each.name === name));
  if (unmapped !== undefined) {
    throw new Fault(
      `"${kind}" uses the credential ${unmapped}, and nothing says where its secret is. Under "credentials", write "${unmapped}": { "env": "${variableOf(unmapped)}" }`,
    );
  }
  if (performer.kind === 'handler') return { ...plan, performer: { ...performer, credentials: used } };
  if (used.length === 1) return { ...plan, performer: { ...performer, credential: used[0] } };
  throw new Fault(
    `"${kind}" uses ${used.join(' and ')}, and a request carries one. Say which, as "http": { "credential": NAME }`,
  );
}
