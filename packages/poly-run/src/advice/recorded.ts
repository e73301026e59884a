import type { Advice } from '@poly-lang/gate/facts';
import type { Session } from '../store/database.ts';
import type { IntentRow } from '../store/rows.ts';

/** From the ledger, so that the approver is shown what it holds. */
export async function adviceAtGate(
  session: Session,
  { instance, advisedAt }: Pick<IntentRow, 'instance'> & { readonly advisedAt?: number },
): Promise<readonly Advice[]> {
  if (advisedAt === undefined) return [];
  const sql = 'SELECT body FROM poly_events WHERE instance = $1 AND position = $2';
  const [row] = await session.all<{ body: string }>(sql, [instance, advisedAt]);
  return (row && (JSON.parse(row.body) as { advice?: Advice[] }).advice) ?? [];
}
