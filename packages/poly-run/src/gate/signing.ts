import { type Envelope, type RecordType, type Signer, signRecord } from '@poly-lang/trust';
import type { Context } from '../kernel/context.ts';
import { randomId } from '../kernel/ids.ts';

/** Signs a record for this store. `body` is given the store's time, by which a record's expiry is judged. */
export async function signFor(
  { look }: Context,
  signer: Signer,
  type: RecordType,
  body: (now: number) => object,
): Promise<Envelope> {
  const { now, rules } = await look(async (work) => work);
  // A grant that is revoked and given again within one millisecond is still another record.
  const nonce = randomId();
  return signRecord(signer, type, rules.project, { ...body(now), store: rules.id, signedAt: now, nonce });
}
