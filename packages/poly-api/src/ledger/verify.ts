import { resolve } from 'node:path';
import { verifyStore } from '@poly-lang/run/ledger';
import { keyringsAt, type RecordType, verifyRecord } from '@poly-lang/trust';
import { anchorFolder } from '../running/places.ts';
import { withStore } from './open.ts';
import { replayerOf } from './replay.ts';
import type { LedgerOptions, LedgerReport } from './result.ts';

export function verifyLedger(dir: string, options: LedgerOptions = {}): Promise<LedgerReport> {
  return withStore(dir, options, (database, { project, openBuild, keyrings }) =>
    verifyStore({
      database,
      project,
      anchorFolder: anchorFolder(resolve(dir), options.anchor),
      openBuild,
      openRecord: ({ envelope, type, storedAt }) =>
        verifyRecord(envelope, { type: type as RecordType, project, keyrings: keyringsAt(keyrings(), storedAt) }).body,
      replayerOf,
      onProgress: options.onProgress,
    }),
  );
}
