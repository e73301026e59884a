// The ledger is read from the store alone, so it serves whatever state the project's build is in.
import { resolve } from 'node:path';
import type { Database } from '@poly-lang/run';
import { type Snapshot, withSnapshot } from '@poly-lang/run/ledger';
import { openTrust, type Trust } from '../admission/open.ts';
import { openDatabase } from '../running/places.ts';
import type { LedgerOptions } from './result.ts';

export async function withStore<Result>(
  dir: string,
  { dev, store, anchor }: LedgerOptions & { readonly anchor?: string },
  use: (database: Database, trust: Trust) => Promise<Result>,
): Promise<Result> {
  const trust = openTrust(dir, { dev });
  const database = await openDatabase(resolve(dir), store, { mustExist: true, anchor });
  return use(database, trust).finally(() => database.close());
}

export const readLedger = <Result>(
  dir: string,
  options: LedgerOptions,
  read: (snapshot: Snapshot) => Promise<Result>,
): Promise<Result> => withStore(dir, options, (database, { project }) => withSnapshot(database, project, read));
