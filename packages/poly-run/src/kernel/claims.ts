// `once per`. The first intent claims its kind and values across the whole store, and only a `failed` one lets go.
import type { JsonObject } from '@poly-lang/core';
import { digestOf } from '@poly-lang/trust';
import type { IntentRow } from '../store/intent-row.ts';
import type { Rules } from '../store/rules.ts';
import type { Work } from '../store/work.ts';

export const oncePerOf = ({ oncePer }: Rules, kind: string): readonly string[] =>
  oncePer.find(([each]) => each === kind)?.[1] ?? [];

/** Null where the kind has no `once per`, or the data lacks a parameter that it names. */
export function claimId(rules: Rules, kind: string, data: JsonObject, params = oncePerOf(rules, kind)): string | null {
  if (params.length === 0 || !params.every((name) => Object.hasOwn(data, name))) return null;
  return digestOf([rules.project, kind, Object.fromEntries(params.map((name) => [name, data[name]]))]);
}

/** The key holds nothing random, so a request that is made again after a restore carries the same one. */
export async function takeClaim(
  work: Work,
  id: string,
  intent: string,
): Promise<Pick<IntentRow, 'claim' | 'duplicateOf' | 'key'>> {
  const { holder = null, releases = 0 } = (await work.get('claims', id)) ?? {};
  const key = digestOf([id, releases]);
  if (holder !== null) return { claim: null, duplicateOf: holder, key };
  work.put('claims', { id, holder: intent, releases });
  return { claim: id, duplicateOf: null, key };
}

/** Its holder is then no intent's id, so nothing releases it. True if it was free. */
export async function keepClaim(work: Work, id: string, by: string): Promise<boolean> {
  const { holder = null, releases = 0 } = (await work.get('claims', id)) ?? {};
  if (!holder?.endsWith('+')) work.put('claims', { id, holder: `${holder ?? by}+`, releases });
  return holder === null;
}

export async function releaseClaim(work: Work, { id, claim }: Pick<IntentRow, 'id' | 'claim'>): Promise<void> {
  const row = claim === null ? undefined : await work.get('claims', claim);
  if (row?.holder === id) work.put('claims', { ...row, holder: null, releases: row.releases + 1 });
}

/** Stands as the holder for what a reconciliation lists as sent. */
export const lostHistory = (record: string): string => `of the lost history (record ${record})`;
