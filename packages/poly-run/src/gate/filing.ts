// Takes a signed record into the store. Whoever brings it, it counts only by its signature.
import { Failure, type Json } from '@poly-lang/core';
import {
  CHAIN_LINKS_MAX,
  type Mandate,
  readApproval,
  readGrant,
  readMandate,
  readRevocation,
  whyBroken,
  whyVoid,
} from '@poly-lang/gate';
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
import { isIntentId } from '../kernel/ids.ts';
import { change, intentInHand } from '../kernel/in-hand.ts';
import { REPAIR_FILERS } from '../operate/filers.ts';
import { readRow } from '../store/read.ts';
import type { RecordRow } from '../store/rows.ts';
import { type Rules, writeRules } from '../store/rules.ts';
import type { Work } from '../store/work.ts';
import { deny } from './decide.ts';
import { escalationOf, payloadDigest } from './escalations.ts';
import { chainTo, openRecord, type Reader, subjectOf } from './standing.ts';

export interface Filed {
  readonly id: string;
  readonly type: RecordType;
  readonly by: string;
}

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

function refuseExpired({ row, work }: Filing, body: { readonly expiresAt: number }): void {
  const why = whyVoid({ id: row.id, by: '', body, flaw: null }, work.now);
  if (why) throw new RuntimeError('bad-request', `The ${row.type} ${why}. Sign a new one.`);
}

async function fileGrant(filing: Filing): Promise<string> {
  const { body } = filing.open(readGrant);
  refuseExpired(filing, body);
  return subjectOf('credential', body.credential);
}

function refuseOtherHolder(signer: KeyEntry, { agent, key }: Mandate): void {
  if (signer.name === agent && (key ?? signer.id) === signer.id) return;
  throw new RuntimeError(
    'forbidden',
    `That mandate is ${agent}'s, and this key of ${signer.name}'s cannot pass it on.`,
  );
}

async function fileMandate(filing: Filing): Promise<string> {
  const { context, work, row } = filing;
  const { signer, body } = filing.open(readMandate);
  refuseExpired(filing, body);
  if ((body.parent === null) !== (row.type === 'mandate'))
    throw new RuntimeError('forbidden', "A person's mandate has no parent, and an agent's delegation must name one.");
  if (body.parent !== null && !(await readRow(work.session, 'records', body.parent)))
    throw new RuntimeError(
      'not-found',
      `There is no mandate ${body.parent} to pass on. \`poly mandate --list\` shows them.`,
    );
  const chain = await chainTo(work, row, context.standing.keyrings(work));
  const parent = chain.at(-2);
  if (parent) refuseOtherHolder(signer, parent.body);
  if (chain.length === CHAIN_LINKS_MAX && chain[0].body.parent !== null)
    throw new RuntimeError('forbidden', `A chain has at most ${CHAIN_LINKS_MAX} mandates. Ask a person for a new one.`);
  const why = whyBroken(chain, work.now);
  if (why) throw new RuntimeError('forbidden', `It would give ${body.agent} nothing: ${why}.`);
  return subjectOf('agent', body.agent);
}

async function fileRevocation({ work, row, open }: Filing): Promise<string> {
  const { signer, body } = open(readRevocation);
  const target = await readRow(work.session, 'records', body.record);
  if (!target || !['grant', 'mandate', 'delegation'].includes(target.type))
    throw new RuntimeError('not-found', `There is no grant or mandate ${body.record} in this store.`);
  if (row.type === 'withdrawal' && (target.type !== 'delegation' || unseal(target.envelope)?.keyId !== signer.id))
    throw new RuntimeError(
      'forbidden',
      'An agent may take back only a mandate that it passed on itself. Ask a person to revoke this one.',
    );
  return subjectOf('record', body.record);
}

async function fileApproval(filing: Filing): Promise<undefined> {
  const { context, work, row } = filing;
  const { signer, body } = filing.open(readApproval);
  refuseExpired(filing, body);
  const intent = isIntentId(body.intent) ? await work.get('intents', body.intent) : undefined;
  if (!intent)
    throw new RuntimeError('not-found', 'This store has no such intent. `poly inbox` lists those that wait.');
  const conflict = (why: string): RuntimeError =>
    new RuntimeError('conflict', `Intent ${intent.id} ${why}. See \`poly why ${intent.id}\`.`);
  const escalation = escalationOf(intent);
  if (!escalation) throw conflict(`does not wait for a person: it is ${intent.outcome ?? intent.status}`);
  if (work.now >= escalation.deadline) throw conflict('was not answered in time, and is denied');
  if (body.payload !== payloadDigest(intent)) throw conflict('has another payload than the one that was signed');
  if (body.reason !== escalation.reason)
    throw conflict(`waits for ${escalation.reason}, which is not the reason that was signed`);

  const inHand = await intentInHand(context, work, intent);
  const signed = { record: row.id, by: signer.name, note: body.note };
  if (body.answer === 'deny') {
    await deny(inHand, { reason: 'person', message: `${signer.name} would not lift ${body.reason}`, ...signed });
    return;
  }
  change(
    inHand,
    { status: 'proposed', escalation: undefined, approvals: [...(intent.approvals ?? []), row.id], dueAt: work.now },
    { type: 'approved', intent: intent.id, reason: body.reason, ...signed },
  );
}

const FILERS: Partial<Record<RecordType, Filer>> = {
  grant: fileGrant,
  mandate: fileMandate,
  delegation: fileMandate,
  revocation: fileRevocation,
  withdrawal: fileRevocation,
  approval: fileApproval,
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
