// Takes a signed record into the store. Whoever brings it, it counts only by its signature.
import { Failure, type Json } from '@poly-lang/core';
import {
  digestOf,
  type Envelope,
  type KeyEntry,
  type RecordType,
  recordTypeOf,
  unseal,
  verifyRecord,
} from '@poly-lang/trust';
import { fileAdjudication, fileVerdict } from '../advice/filers.ts';
import { RuntimeError } from '../errors.ts';
import type { Context } from '../kernel/context.ts';
import { REPAIR_FILERS } from '../operate/filers.ts';
import type { RecordRow } from '../store/rows.ts';
import { type Rules, writeRules } from '../store/rules.ts';
import type { Work } from '../store/work.ts';
import { GATE_FILERS } from './filers.ts';
import type { Filed } from './results.ts';
import { openRecord, type Reader } from './standing.ts';

export interface Filing {
  readonly context: Context;
  readonly work: Work;
  readonly row: RecordRow;
  /** Verifies the record. */
  open<Body extends { readonly store: string }>(read: Reader<Body>): { signer: KeyEntry; body: Body };
  /** Changes the store's rules along with a record that goes on standing. */
  amend(changes: Partial<Rules>): void;
}

/** Does what the record says, or throws. Gives the subject under which it stands, if it is one that goes on standing. */
export type Filer = (filing: Filing) => Promise<string | undefined>;

const FILERS: Partial<Record<RecordType, Filer>> = {
  ...GATE_FILERS,
  adjudication: fileAdjudication,
  verdict: fileVerdict,
  ...REPAIR_FILERS,
};

/** A record's id is its digest, so nothing that is not signed may be part of it. */
function bare({ payloadType, payload, signatures: [{ keyid, sig }] }: Envelope): Envelope {
  return { payloadType, payload, signatures: [{ keyid, sig }] };
}

function orForbidden<Result>(verify: () => Result): Result {
  try {
    return verify();
  } catch (error) {
    throw error instanceof Failure ? new RuntimeError('forbidden', error.message) : error;
  }
}

/** Exclusive, so that every decision is either before the record or sees it. */
export async function fileRecord(context: Context, given: unknown): Promise<Filed> {
  const type = unseal(given) && recordTypeOf(given);
  const file = type && FILERS[type];
  if (!type || !file)
    throw new RuntimeError(
      'bad-request',
      `This is not a signed record that a store takes: ${Object.keys(FILERS).join(', ')}.`,
    );
  const envelope: Json = bare(given as Envelope);
  const id = digestOf(envelope);
  // First without the lock, which what nobody may sign should not take from the workers.
  await context.look(async (work) => {
    if (await work.get('records', id)) return;
    orForbidden(() =>
      verifyRecord(envelope, { type, project: work.rules.project, keyrings: context.standing.keyrings(work) }),
    );
  });
  async function run(work: Work): Promise<Filed> {
    const row: RecordRow = { id, type: type as RecordType, envelope, storedAt: work.now };
    let by = '';
    const open: Filing['open'] = (read) => {
      const opened = orForbidden(() => openRecord(row, read, work.rules, context.standing.keyrings(work)));
      by = opened.signer.name;
      return opened;
    };
    if (await work.get('records', id))
      throw new RuntimeError(
        'conflict',
        `The ${type} ${id.slice(0, 12)} is in the store already, and counts once. Sign a new one.`,
      );
    const changes: Partial<Rules> = {};
    const subject = await (file as Filer)({ context, work, row, open, amend: (more) => Object.assign(changes, more) });
    work.put('records', { ...row, subject });
    if (subject !== undefined) await writeRules(work, { ...work.rules, ...changes, standing: context.randomId() });
    return { id, type: type as RecordType, by };
  }
  return context.committer.alone('exclusive', { name: 'record', instances: [], run });
}
