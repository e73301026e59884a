// A record as it will be signed. All that can be refused is refused here, before a passphrase is asked for.
import { Failure } from '@poly-lang/core';
import {
  type Allowance,
  type Approval,
  type Grant,
  type Mandate,
  type Revocation,
  type Standing,
  shortId,
  whyWider,
} from '@poly-lang/gate';
import { RuntimeError } from '@poly-lang/run';
import { signForStore, type Waiting } from '@poly-lang/run/gate';
import { type Envelope, type RecordType, refuseAgent, type Signer } from '@poly-lang/trust';
import type { JudgementDraft } from '../advice/drafts.ts';
import { millisecondsOf } from '../running/arguments.ts';
import type { Allowed, LifeOptions, NoteOptions } from './calls.ts';
import { badRequest, checkedAllowance, checkedScopes, keyOfAgent, listOf, oneWithId } from './names.ts';
import type { RepairDraft } from './repair-drafts.ts';
import type { Sight } from './sight.ts';

const TIME_MAX = Date.UTC(9999, 11, 31);
export const NOTE_LENGTH_MAX = 2000;
/** An approval must still count when a later escalation of its intent is answered, or a stopped worker starts again. */
const APPROVAL_GRACE_MS = 7 * 86_400_000;
const PIN_LENGTH_MIN = 12;

export type Author = Pick<Signer, 'id' | 'name' | 'kind'>;
export type Unsigned<Body> = Omit<Body, 'store' | 'signedAt' | 'nonce'>;

export type Draft =
  | { readonly type: 'grant'; readonly body: Unsigned<Grant> }
  | { readonly type: 'mandate' | 'delegation'; readonly body: Unsigned<Mandate> }
  | {
      readonly type: 'revocation' | 'withdrawal';
      readonly body: Unsigned<Revocation>;
      readonly target: Standing<Grant | Mandate>;
    }
  | { readonly type: 'approval'; readonly body: Unsigned<Approval>; readonly waiting: Waiting }
  | RepairDraft
  | JudgementDraft;

export function refuseUnlessMay(author: Pick<Author, 'name' | 'kind'>, type: RecordType): void {
  try {
    refuseAgent(author, type);
  } catch (error) {
    throw error instanceof Failure ? new RuntimeError('forbidden', error.message) : error;
  }
}

export function noteOf({ note }: NoteOptions): NoteOptions {
  if (note === undefined) return {};
  if (typeof note === 'string' && note !== '' && note.length <= NOTE_LENGTH_MAX) return { note };
  throw badRequest(`A note is a text of 1 to ${NOTE_LENGTH_MAX} characters.`);
}

function endOf({ now }: Sight, { expiresIn, expiresAt }: LifeOptions, otherwise?: number): number {
  if (expiresIn !== undefined && expiresAt !== undefined)
    throw badRequest('Give `expiresIn` or `expiresAt`, not both.');
  const end = expiresIn === undefined ? (expiresAt ?? otherwise) : now + millisecondsOf('`expiresIn`', expiresIn);
  if (end === undefined) throw badRequest("It must end. Give `expiresIn`, such as '30d', or `expiresAt`.");
  if (end > TIME_MAX) throw badRequest('It would end after the year 9999. Give it a shorter life.');
  if (!Number.isInteger(end)) throw badRequest('`expiresAt` must be a whole number of milliseconds since 1970.');
  if (end <= now) throw badRequest(`It would have ended already: the time is ${new Date(now).toISOString()}.`);
  return end;
}

export function draftGrant(sight: Sight, credential: string, given: readonly string[], options: LifeOptions): Draft {
  const scopes = checkedScopes(sight, credential, given);
  return { type: 'grant', body: { credential, scopes, expiresAt: endOf(sight, options), ...noteOf(options) } };
}

/** The mandate that an agent passes on. Null for a person, who starts a chain. */
export async function parentFor(sight: Sight, author: Author, named?: string): Promise<Standing<Mandate> | null> {
  if (author.kind === 'person') {
    if (named === undefined) return null;
    throw badRequest("Only the agent that holds a mandate passes it on. Use that agent's key, or name no mandate.");
  }
  const { mandates } = await sight.authority();
  const own = mandates.filter(({ body }) => body.agent === author.name && (body.key ?? author.id) === author.id);
  if (named !== undefined) {
    const parent = oneWithId(`mandate of ${author.name}'s with the id`, named, own);
    if (parent.flaw) throw new RuntimeError('forbidden', `Mandate ${shortId(parent)} ${parent.flaw}.`);
    return parent;
  }
  const good = own.filter(({ flaw }) => flaw === null);
  if (good.length === 1) return good[0];
  if (good.length === 0)
    throw new RuntimeError('forbidden', `The agent ${author.name} holds no mandate to pass on. Ask a person for one.`);
  throw badRequest(
    `${author.name} holds the mandates ${good.map(shortId).join(', ')}. Say which to pass on, with \`--from\` or \`parent\`.`,
  );
}

/** The parent may allow a kind in several ways. Those are kept that the child's own limits fit. */
export function inherit(child: Allowance, parent: Mandate): Allowance[] {
  const merged = parent.allows
    .filter(({ kind }) => kind === child.kind)
    .map(({ kind, values, ceilings }) => ({
      kind,
      values: { ...values, ...child.values },
      ceilings: { ...ceilings, ...child.ceilings },
    }));
  const fitting = merged.filter((each) => !whyWider({ allows: [each], expiresAt: parent.expiresAt }, parent));
  return fitting.length > 0 ? fitting : [merged[0] ?? child];
}

export function draftMandate(
  sight: Sight,
  parent: Standing<Mandate> | null,
  agent: string,
  allowed: readonly Allowed[] | undefined,
  options: LifeOptions,
): Draft {
  const holder = { agent, key: keyOfAgent(sight, agent), ...noteOf(options) };
  const given = () => listOf('What a mandate allows', allowed).map((each) => checkedAllowance(sight, each));
  if (!parent)
    return { type: 'mandate', body: { ...holder, parent: null, allows: given(), expiresAt: endOf(sight, options) } };
  const allows = allowed === undefined ? parent.body.allows : given();
  const body = { ...holder, parent: parent.id, allows, expiresAt: endOf(sight, options, parent.body.expiresAt) };
  const wider = whyWider(body, parent.body);
  if (wider)
    throw new RuntimeError(
      'forbidden',
      `That is wider than mandate ${shortId(parent)}, which ${wider}. Pass on less, or ask a person for more.`,
    );
  return { type: 'delegation', body };
}

export async function draftRevocation(sight: Sight, author: Author, id: string, options: NoteOptions): Promise<Draft> {
  const { grants, mandates } = await sight.authority();
  const target = oneWithId<Standing<Grant | Mandate>>('grant or mandate', id, [...grants, ...mandates]);
  const body = { record: target.id, ...noteOf(options) };
  if (author.kind === 'person') return { type: 'revocation', body, target };
  if ('parent' in target.body && target.body.parent !== null && target.by === author.name)
    return { type: 'withdrawal', body, target };
  throw new RuntimeError(
    'forbidden',
    `The key ${author.name} is an agent's, and may take back only a mandate that it passed on itself. Ask a person to revoke this one.`,
  );
}

/** `payload` and `reason` are what the person read, where they say so. */
export async function draftAnswer(
  sight: Sight,
  answer: Approval['answer'],
  read: { readonly intent: string; readonly payload?: string; readonly reason?: string },
  options: NoteOptions,
): Promise<Draft> {
  const waiting = await sight.waiting(read.intent);
  const { intent, payload, reason, deadline } = waiting;
  const conflict = (why: string): RuntimeError =>
    new RuntimeError('conflict', `Intent ${intent} ${why}. Nothing was signed. See \`poly why ${intent}\`.`);
  if (read.payload !== undefined && !(String(read.payload).length >= PIN_LENGTH_MIN))
    throw badRequest(`Give the payload's digest, or at least its first ${PIN_LENGTH_MIN} digits.`);
  if (!payload.startsWith(String(read.payload ?? '').toLowerCase()))
    throw conflict('has another payload than the one that you read');
  if ((read.reason ?? reason) !== reason) throw conflict(`waits for ${reason}, and not for ${read.reason}`);
  if (sight.now >= deadline) throw conflict('was not answered in time, and is denied');
  const expiresAt = Math.min(deadline + APPROVAL_GRACE_MS, TIME_MAX);
  return { type: 'approval', body: { answer, intent, payload, reason, expiresAt, ...noteOf(options) }, waiting };
}

export const signDraft = ({ store, now, programs }: Sight, signer: Signer, { type, body }: Draft): Envelope =>
  signForStore({ project: programs[0].build.manifest.project, store, now }, signer, type, body);
