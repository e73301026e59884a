// What people signed. It accounts for a lost history, for erased bodies, and for escalations that were lifted.
import { Failure, type JsonObject } from '@poly-lang/core';
import { type Approval, readAdjudication, readApproval, readVerdict } from '@poly-lang/gate';
import { digestOf } from '@poly-lang/trust';
import type { Reconciliation } from '../../restore/reconcile.ts';
import type { RecordRow } from '../../store/rows.ts';
import type { Erasure } from '../erase.ts';
import { parsed, storedPages } from '../snapshot.ts';
import type { Judgements } from './advice.ts';
import type { Audit } from './audit.ts';
import { REPAIR_TYPES, type Repairs } from './repairs.ts';

/** Gives what a person of this project signed. Throws `Failure` if none did. */
export type OpenRecord = (row: RecordRow) => object;

export interface SignedRecords {
  /** The ids of their records. */
  readonly reconciliations: ReadonlySet<string>;
  /** Those whose anchors no longer count. */
  readonly epochs: ReadonlySet<string>;
  readonly erased: ReadonlySet<string>;
  /** By the id of their record. */
  readonly approvals: ReadonlyMap<string, Approval>;
  readonly repairs: Repairs;
  readonly judgements: Judgements;
}

interface Resolution {
  readonly reconcile?: Reconciliation;
  readonly erase?: Erasure;
}

export async function checkRecords({ session, rules, find }: Audit, open: OpenRecord): Promise<SignedRecords> {
  const [reconciliations, epochs, erased] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const approvals = new Map<string, Approval>();
  const repairs: Repairs = new Map();
  const judgements: Judgements = { adjudications: new Map(), verdicts: new Map() };
  for await (const page of storedPages(session, 'records')) {
    for (const { id, body } of page) {
      try {
        const row = parsed<RecordRow>(body);
        if (!row?.envelope || typeof row.type !== 'string' || digestOf(row.envelope) !== id)
          throw new Failure('It was edited.');
        const signed = open(row);
        const { reconcile, erase }: Resolution = row.type === 'resolution' ? signed : {};
        if ([reconcile, erase].some((each) => each && each.store !== rules.id))
          throw new Failure('It was signed for another store.');
        if (row.type === 'approval') approvals.set(id, readApproval(signed as JsonObject));
        if (row.type === 'adjudication') judgements.adjudications.set(id, readAdjudication(signed as JsonObject));
        if (row.type === 'verdict') judgements.verdicts.set(id, readVerdict(signed as JsonObject));
        if (Object.values(REPAIR_TYPES).includes(row.type))
          repairs.set(id, { type: row.type, filedAt: row.storedAt, body: signed as JsonObject });
        for (const each of erase?.bodies ?? []) erased.add(each);
        if (!reconcile) continue;
        reconciliations.add(id);
        for (const epoch of [reconcile.epoch, ...reconcile.epochs]) epochs.add(epoch);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        find({ kind: 'record', message: `the record ${id.slice(0, 12)} does not count. ${error.message}` });
      }
    }
  }
  return { reconciliations, epochs, erased, approvals, repairs, judgements };
}
