// The chain of roots. Anyone can sign one, so a root counts through an anchor: by its key, or by the hash of a later root.
import { sha256 } from '@poly-lang/trust';
import { isSigned, type Signed } from '../../restore/runtime-key.ts';
import { merkleRoot, type Root } from '../roots.ts';
import { numberedPages, parsed, type RootRow } from '../snapshot.ts';
import type { Anchored } from './anchors.ts';
import type { Audit } from './audit.ts';
import { checkHeads, headsIn } from './heads.ts';

function flawOf({ rules }: Audit, row: RootRow, before: RootRow | undefined): string | undefined {
  const { number, hash, body } = row;
  const next = (before?.number ?? 0) + 1;
  if (number !== next) return `root ${next} is gone`;
  const signed = parsed<Signed<Root>>(body);
  if (!signed?.statement || sha256(String(body)) !== hash || !isSigned('root', signed))
    return `root ${number} was edited: its hash or signature does not hold`;
  const { statement } = signed;
  if (statement.project !== rules.project || statement.number !== number || statement.prev !== (before?.hash ?? null))
    return `root ${number} does not follow from the root before it, so one of the two was replaced`;
  const heads = headsIn(row.heads);
  return heads && merkleRoot(heads) === statement.merkle
    ? undefined
    : `root ${number} lists heads that it did not sign`;
}

/** Gives the number of events that are newer than the last root. */
export async function checkRoots(audit: Audit, anchored: Anchored): Promise<number> {
  const { session, find } = audit;
  const heads = checkHeads(audit);
  let last: RootRow | undefined;
  let vouchedFor = anchored.root ?? 0;
  for await (const page of numberedPages<RootRow>(session, 'poly_roots')) {
    for (const row of page) {
      const message = flawOf(audit, row, last);
      if (message) find({ kind: 'root', message });
      if (anchored.keys.has(parsed<Signed<Root>>(row.body)?.publicKey ?? ''))
        vouchedFor = Math.max(vouchedFor, row.number);
      await heads.add(headsIn(row.heads) ?? [], row.number);
      last = row;
      audit.counts.roots++;
    }
  }
  if (anchored.keys.size > 0 && last && last.number > vouchedFor) {
    audit.doubt(
      `The roots after ${vouchedFor} are signed by a key that no anchor here has: another machine's, or an editor's. ` +
        "Copy that machine's anchor files beside these.",
    );
  }
  for await (const page of numberedPages<Pick<RootRow, 'number' | 'heads'>>(session, 'poly_unsealed')) {
    for (const row of page) {
      const listed = headsIn(row.heads);
      if (listed) await heads.add(listed, null);
      else find({ kind: 'root', message: 'the heads that are waiting for a root cannot be read' });
    }
  }
  return heads.finish();
}
