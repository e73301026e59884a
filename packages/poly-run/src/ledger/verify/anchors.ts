// What the workers kept outside the store is all that an editor of the store cannot rewrite.
import type { KeptAnchor } from '../../restore/anchor-folder.ts';
import { anchorsOf, howBehind } from '../../restore/guard.ts';
import { storeTime } from '../../store/time.ts';
import { Work } from '../../store/work.ts';
import type { Audit } from './audit.ts';
import type { SignedRecords } from './records.ts';

export interface Anchored {
  /** The runtime's public keys. */
  readonly keys: ReadonlySet<string>;
  /** The last root that an anchor holds, and the store still has. */
  readonly root: number | null;
}

function checkReconciled({ rules, find, doubt }: Audit, { epochs }: SignedRecords): void {
  const unsigned = rules.reconciled.filter((epoch) => !epochs.has(epoch));
  const claim = 'the store says that it was reconciled after a restore';
  if (unsigned.length > 0 && epochs.size === 0)
    find({ kind: 'record', message: `${claim}, and no person's record says so` });
  else if (unsigned.length > 0)
    doubt(
      `The store passes over the anchors of the epoch ${unsigned[0]}, which no person's reconciliation names. Ask who reconciled it.`,
    );
  if (rules.hold) {
    const message = `a worker found the store behind its anchor: ${rules.hold.reason}. If it was restored, run \`poly reconcile\``;
    find({ kind: 'anchor', message });
  }
}

export async function checkAnchors(
  audit: Audit,
  folder: { readonly path: string; readonly anchors: readonly KeptAnchor[] },
  records: SignedRecords,
): Promise<Anchored> {
  const { database, session, rules } = audit;
  checkReconciled(audit, records);
  // The store's own word on which anchors no longer count is not taken.
  const time = storeTime(database);
  const read: typeof time.read = async (from) => ({
    ...(await time.read(from)),
    rules: { ...rules, reconciled: [...records.epochs] },
  });
  const work = await Work.begin(session, { ...time, read }, []);
  const counting = anchorsOf(folder.anchors, rules, database).filter(
    ({ statement }) => !records.epochs.has(statement.epoch),
  );
  let root: number | null = null;
  for (const { statement } of counting) {
    const behind = await howBehind(work, statement).catch((error: unknown) => {
      if (!(error instanceof SyntaxError)) throw error;
      return 'its count of attempts cannot be read';
    });
    if (behind) audit.find({ kind: 'anchor', message: `the store was edited or restored: ${behind}` });
    else if (statement.root) root = Math.max(root ?? 0, statement.root.number);
  }
  if (counting.length === 0) {
    audit.doubt(
      `No anchor of this store${records.epochs.size > 0 ? ' since its reconciliation' : ''} is in ${folder.path}, so the whole ledger could have been rewritten or cut short. ` +
        "Name a worker's folder with `--anchor`, or run a worker, which anchors the store as it is now.",
    );
  }
  return { keys: new Set(counting.map(({ publicKey }) => publicKey)), root };
}
