// Takes an operator's records. Each is filed in an exclusive transaction, so no attempt or answer is half recorded.
import { whyVoid } from '@poly-lang/gate';
import type { RecordType } from '@poly-lang/trust';
import { RuntimeError } from '../errors.ts';
import type { Filer, Filing } from '../gate/filing.ts';
import type { Reader } from '../gate/standing.ts';
import type { Repaired } from '../ledger/events.ts';
import { pause, resume } from './pausing.ts';
import { type Repair, readAbandonment, readPause, readRetry, readSettlement } from './records.ts';
import { abandon, resolve, retry } from './repairs.ts';

function filer<Body extends Repair>(
  read: Reader<Body>,
  act: (filing: Filing, body: Body, signed: Repaired) => Promise<unknown>,
): Filer {
  return async (filing) => {
    const { row, work } = filing;
    const { signer, body } = filing.open(read);
    const why = whyVoid({ id: row.id, by: signer.name, body, flaw: null }, work.now);
    if (why) throw new RuntimeError('bad-request', `The ${row.type} ${why}. Sign a new one.`);
    await act(filing, body, { record: row.id, by: signer.name, reason: body.reason });
    return undefined;
  };
}

export const REPAIR_FILERS: Partial<Record<RecordType, Filer>> = {
  settlement: filer(readSettlement, resolve),
  retry: filer(readRetry, retry),
  abandonment: filer(readAbandonment, abandon),
  pause: filer(readPause, pause),
  resumption: filer(readPause, resume),
};
