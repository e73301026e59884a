import type { RecordType } from '@poly-lang/trust';
import { refuseExpired } from '../gate/filers.ts';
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
    const { signer, body } = filing.open(read);
    refuseExpired(filing, body);
    await act(filing, body, { record: filing.row.id, by: signer.name, reason: body.reason });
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
