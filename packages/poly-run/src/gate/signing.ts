import { type Envelope, type RecordType, type Signer, signRecord } from '@poly-lang/trust';
import { randomId } from '../kernel/ids.ts';

/** The one store in which a record counts, and that store's time. */
export interface Destination {
  readonly project: string;
  readonly store: string;
  readonly now: number;
}

export function signForStore(
  { project, store, now }: Destination,
  signer: Signer,
  type: RecordType,
  body: object,
): Envelope {
  // A grant that is revoked and given again within one millisecond is still another record.
  return signRecord(signer, type, project, { ...body, store, signedAt: now, nonce: randomId() });
}
