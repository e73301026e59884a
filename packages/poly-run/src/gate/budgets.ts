import { type Account, accountOf, type Cap, type Charge, difference, sum } from '@poly-lang/gate';
import { derivedId } from '../kernel/ids.ts';
import type { IntentInHand } from '../kernel/in-hand.ts';
import type { Reservation } from '../store/intent-row.ts';
import type { AccountRow } from '../store/rows.ts';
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

/** What one `budget` clause asks of an intent, and in which accounts. */
export interface Cost extends Pick<Charge, 'budget' | 'cost'> {
  readonly caps: readonly { readonly cap: Cap; readonly id: string; readonly account: Account }[];
}

/** It reads nothing, so a group can fetch all its accounts together. */
export function costsOf({ limits, budgets }: Governed, { work, instance, intent: { data } }: IntentInHand): Cost[] {
  return (limits?.costs ?? []).map((each) => {
    const budget = budgets.find(({ name }) => name === each.budget);
    if (!budget) throw new Error(`the build has no budget ${each.budget}`);
    const cost =
      'amount' in each ? each.amount : Number.isSafeInteger(data[each.param]) ? String(data[each.param]) : null;
    const caps = budget.caps.map((cap) => {
      const account = accountOf(budget.name, cap, instance, work.now);
      return { cap, id: accountId(account), account };
    });
    return { budget, cost, caps };
  });
}

export async function billFor(work: Work, costs: readonly Cost[]): Promise<Bill> {
  const [charges, accounts] = [[] as Charge[], new Map<string, readonly [AccountRow, string]>()];
  for (const { budget, cost, caps } of costs) {
    const counted: Charge['caps'][number][] = [];
    for (const { cap, id, account } of caps) {
      const row = (await work.get('accounts', id)) ?? { id, ...account, used: '0' };
      counted.push({ ...cap, used: row.used });
      if (cost !== null) accounts.set(id, [row, cost]);
    }
    charges.push({ budget, cost, caps: counted });
  }
  return { charges, accounts };
}

export function reserve(work: Work, { accounts }: Bill): Reservation[] {
  return [...accounts].map(([id, [row, cost]]) => {
    work.put('accounts', { ...row, used: sum(row.used, cost) });
    return [id, cost];
  });
}

async function recount(work: Work, reserved: readonly Reservation[], operation: typeof sum): Promise<void> {
  for (const [id, cost] of reserved) {
    const row = await work.get('accounts', id);
    if (row) work.put('accounts', { ...row, used: operation(row.used, cost) });
  }
}

/** To the accounts that it was taken from, even if their period has ended. */
export const release = (work: Work, reserved: readonly Reservation[]): Promise<void> =>
  recount(work, reserved, difference);

/** Undoes a release, past the cap if need be. */
export const reserveAgain = (work: Work, reserved: readonly Reservation[]): Promise<void> =>
  recount(work, reserved, sum);
