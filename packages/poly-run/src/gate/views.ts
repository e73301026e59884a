// What the gate holds now. Nothing here writes.
import type { BudgetPlan } from '@poly-lang/core';
import {
  type Cap,
  difference,
  type Grant,
  type Mandate,
  type Standing,
  sum,
  whyBroken,
  whyVoid,
  windowAt,
} from '@poly-lang/gate';
import type { Context } from '../kernel/context.ts';
import { pagesOf, selectRows } from '../store/read.ts';
import type { AccountRow } from '../store/rows.ts';
import { seriesOf } from '../store/schema.ts';
import type { Work } from '../store/work.ts';
import { governing } from './governor.ts';
import { chainTo, grantIn } from './standing.ts';

/** A cap `per run` has an account for every instance. */
export const ACCOUNTS_SHOWN_MAX = 100;

export interface CapView extends Cap {
  /** Those of the present period. `reserved` is for intents that are still open. */
  readonly accounts: readonly (Pick<AccountRow, 'window' | 'scope' | 'used'> & {
    readonly spent: string;
    readonly reserved: string;
  })[];
}

export interface BudgetView extends Omit<BudgetPlan, 'caps'> {
  readonly caps: readonly CapView[];
}

async function reservations({ session }: Work): Promise<Map<string, string>> {
  const totals = new Map<string, string>();
  for await (const page of pagesOf(session, 'intents', 'due_at IS NOT NULL'))
    for (const [id, cost] of page.flatMap(({ reserved = [] }) => reserved))
      totals.set(id, sum(totals.get(id) ?? '0', cost));
  return totals;
}

export async function readBudgets(context: Context, work: Work): Promise<BudgetView[]> {
  const { budgets = [] } = (await governing(context, work)).build.manifest;
  const open = await reservations(work);
  async function viewOf(budget: string, cap: Cap): Promise<CapView> {
    const series = seriesOf({
      budget,
      period: cap.period,
      window: cap.period === 'run' ? '' : windowAt(cap.period, work.now),
    });
    const rows = await selectRows(
      work.session,
      'accounts',
      `WHERE series = $1 ORDER BY id LIMIT ${ACCOUNTS_SHOWN_MAX}`,
      [series],
    );
    const accounts = rows
      .filter(({ scope }) => cap.period === 'run' || (scope !== null) === cap.perScope)
      .map(({ id, window, scope, used }) => {
        const reserved = open.get(id) ?? '0';
        return { window, scope, used, spent: difference(used, reserved), reserved };
      });
    return { ...cap, accounts };
  }
  const views: BudgetView[] = [];
  for (const budget of budgets) {
    const caps: CapView[] = [];
    for (const cap of budget.caps) caps.push(await viewOf(budget.name, cap));
    views.push({ ...budget, caps });
  }
  return views;
}

/** Here `flaw` also tells of expiry, and of a broken link further up. */
export interface Authority {
  readonly grants: readonly Standing<Grant>[];
  readonly mandates: readonly Standing<Mandate>[];
}

/** Oldest first. */
export async function readAuthority({ standing }: Context, work: Work): Promise<Authority> {
  const [grants, mandates] = [[] as Standing<Grant>[], [] as Standing<Mandate>[]];
  const keyrings = standing.keyrings(work);
  for await (const page of pagesOf(work.session, 'records', 'subject IS NOT NULL')) {
    for (const row of page) {
      const grant = await grantIn(work, row, keyrings);
      if (grant) grants.push({ ...grant, flaw: whyVoid(grant, work.now) });
      const chain = row.type === 'mandate' || row.type === 'delegation' ? await chainTo(work, row, keyrings) : [];
      const [last, broken] = [chain.at(-1), whyBroken(chain, work.now)];
      if (last) mandates.push({ ...last, flaw: whyVoid(last, work.now) ?? (broken && `gives nothing: ${broken}`) });
    }
  }
  const byAge = (a: Standing<Grant | Mandate>, b: Standing<Grant | Mandate>): number =>
    a.body.signedAt - b.body.signedAt;
  return { grants: grants.sort(byAge), mandates: mandates.sort(byAge) };
}
