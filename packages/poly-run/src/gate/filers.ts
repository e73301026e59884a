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
import { type KeyEntry, type RecordType, unseal } from '@poly-lang/trust';
import { RuntimeError } from '../errors.ts';
import { isIntentId } from '../kernel/ids.ts';
import { change, intentInHand } from '../kernel/in-hand.ts';
import { readRow } from '../store/read.ts';
import { deny } from './decide.ts';
import { escalationOf, payloadDigest } from './escalations.ts';
import type { Filer, Filing } from './filing.ts';
import { chainTo, subjectOf } from './standing.ts';

export function refuseExpired({ row, work }: Filing, body: { readonly expiresAt: number }): void {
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

export const GATE_FILERS: Partial<Record<RecordType, Filer>> = {
  grant: fileGrant,
  mandate: fileMandate,
  delegation: fileMandate,
  revocation: fileRevocation,
  withdrawal: fileRevocation,
  approval: fileApproval,
};
