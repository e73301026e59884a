// A chain of mandates runs from a person to the agent that acts, and no link is wider than the one before it.
import { canonicalJson, type Json, type JsonObject } from '@poly-lang/core';
import { type Allowance, type Mandate, type Standing, shortId, whyVoid } from './records.ts';

export const CHAIN_LINKS_MAX = 16;

/** The person's link comes first. */
export type Chain = readonly Standing<Mandate>[];

const own = <Value>(table: Readonly<Record<string, Value>>, name: string): Value | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

const isAmong = (value: Json | undefined, values: readonly Json[]): boolean =>
  value !== undefined && values.some((each) => each === value || canonicalJson(each) === canonicalJson(value));

const isAtMost = (value: Json | undefined, ceiling: number): boolean => typeof value === 'number' && value <= ceiling;

/** Null if some allowance of the kind takes it. Otherwise, what the first one says. */
function whyNone(
  allows: readonly Allowance[],
  kind: string,
  why: (allowance: Allowance) => string | null,
): string | null {
  const reasons = allows.filter((each) => each.kind === kind).map(why);
  return reasons.includes(null) ? null : (reasons[0] ?? `does not allow "${kind}"`);
}

function whyOutside({ values, ceilings }: Allowance, data: JsonObject): string | null {
  for (const [name, listed] of Object.entries(values))
    if (!isAmong(own(data, name), listed)) return `does not allow this value of \`${name}\``;
  for (const [name, ceiling] of Object.entries(ceilings))
    if (!isAtMost(own(data, name), ceiling)) return `allows \`${name}\` only up to ${ceiling}`;
  return null;
}

function whyLooser(child: Allowance, { values, ceilings }: Allowance): string | null {
  for (const [name, listed] of Object.entries(values))
    if (!own(child.values, name)?.every((value) => isAmong(value, listed)))
      return `allows for \`${name}\` only ${JSON.stringify(listed).slice(0, 200)}`;
  for (const [name, ceiling] of Object.entries(ceilings)) {
    const isCapped = isAtMost(own(child.ceilings, name), ceiling);
    if (!isCapped && !own(child.values, name)?.every((value) => isAtMost(value, ceiling)))
      return `allows \`${name}\` only up to ${ceiling}`;
  }
  return null;
}

/** What the parent does not allow of the child, as `allows "amount" only up to 50`. Null if the child is no wider. */
export function whyWider(child: Pick<Mandate, 'allows' | 'expiresAt'>, parent: Mandate): string | null {
  for (const allowance of child.allows) {
    const why = whyNone(parent.allows, allowance.kind, (each) => whyLooser(allowance, each));
    if (why) return why;
  }
  return child.expiresAt > parent.expiresAt ? `ends at ${new Date(parent.expiresAt).toISOString()}` : null;
}

const nameOf = (link: Standing<Mandate>): string => `mandate ${shortId(link)}, from ${link.by} to ${link.body.agent},`;

/** Why the chain gives its last agent nothing at this time, if it does not. */
export function whyBroken(chain: Chain, now: number): string | null {
  if (chain.length === 0 || chain[0].body.parent !== null) return 'its chain does not start with a person';
  for (const [at, link] of chain.entries()) {
    const why = whyVoid(link, now);
    if (why) return `${nameOf(link)} ${why}`;
    const parent = chain[at - 1];
    if (!parent) continue;
    if (link.body.parent !== parent.id || link.by !== parent.body.agent)
      return `${nameOf(link)} was not passed on by ${parent.body.agent}, who holds the one before it`;
    const wider = whyWider(link.body, parent.body);
    if (wider) return `${nameOf(link)} is wider than the one before it, which ${wider}`;
  }
  return null;
}

export function whyUnfit(chain: Chain, kind: string, data: JsonObject): string | null {
  const last = chain[chain.length - 1];
  const why = whyNone(last.body.allows, kind, (allowance) => whyOutside(allowance, data));
  return why && `${nameOf(last)} ${why}`;
}
