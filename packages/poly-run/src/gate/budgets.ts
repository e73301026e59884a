// An account is a shared row, written by compare-and-set in the transaction that allows the intent. It counts spent
// and reserved together, so only a `failed` intent writes to it again.
import type { JsonObject } from '@poly-lang/core';
import { type Account, accountOf, type Charge, difference, sum } from '@poly-lang/gate';
import { derivedId } from '../kernel/ids.ts';
import type { Reservation } from '../store/intent-row.ts';
import type { AccountRow, InstanceRow } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import type { Governed } from './governor.ts';

const PLAIN_ID_LENGTH_MAX = 200;

export function accountId({ budget, period, window, scope }: Account): string {
  const plain = `${budget}/${period}/${window}${scope === null ? '' : `/${scope}`}`;
  return plain.length > PLAIN_ID_LENGTH_MAX ? derivedId('account', plain) : plain;
}

export interface Bill {
  readonly charges: readonly Charge[];
  /** By id: each account as it would be, and what is added to it. Two caps of one period share an account. */
  readonly accounts: ReadonlyMap<string, readonly [row: AccountRow, cost: string]>;
}

export function accountsFor({ limits, budgets }: Governed, instance: InstanceRow, now: number): Account[] {
  const charged = budgets.filter(({ name }) => limits?.costs.some(({ budget }) => budget === name));
  return charged.flatMap(({ name, caps }) => caps.map((cap) => accountOf(name, cap, instance, now)));
}

export async function billFor(
  work: Work,
  { limits, budgets }: Governed,
  instance: InstanceRow,
  data: JsonObject,
): Promise<Bill> {
  const [charges, accounts] = [[] as Charge[], new Map<string, readonly [AccountRow, string]>()];
  for (const each of limits?.costs ?? []) {
    const budget = budgets.find(({ name }) => name === each.budget);
    if (!budget) throw new Error(`the build has no budget ${each.budget}`);
    const cost =
      'amount' in each ? each.amount : Number.isSafeInteger(data[each.param]) ? String(data[each.param]) : null;
    const caps: Charge['caps'][number][] = [];
    for (const cap of budget.caps) {
      const account = accountOf(budget.name, cap, instance, work.now);
      const id = accountId(account);
      const row = (await work.get('accounts', id)) ?? { id, ...account, used: '0' };
      caps.push({ ...cap, used: row.used });
      if (cost !== null) accounts.set(id, [row, cost]);
    }
    charges.push({ budget, cost, caps });
  }
  return { charges, accounts };
}

export function reserve(work: Work, { accounts }: Bill): Reservation[] {
  return [...accounts].map(([id, [row, cost]]) => {
    work.put('accounts', { ...row, used: sum(row.used, cost) });
    return [id, cost];
  });
}

/** To the accounts that it was taken from, even if their period has ended. */
export async function release(work: Work, reserved: readonly Reservation[]): Promise<void> {
  for (const [id, cost] of reserved) {
    const row = await work.get('accounts', id);
    if (row) work.put('accounts', { ...row, used: difference(row.used, cost) });
  }
}
