// An operator's record as it will be signed. Each is rehearsed on a snapshot, so a refusal comes before the passphrase.
import { showCount } from '@poly-lang/core';
import { type Kernel, RuntimeError } from '@poly-lang/run';
import { findIntent } from '@poly-lang/run/gate';
import { instanceStarting } from '@poly-lang/run/ledger';
import {
  type Abandonment,
  abandon,
  holdsIn,
  type Pause,
  type Retry,
  refusePartialResumption,
  refuseUnknownKind,
  resolve,
  retry,
  type Settlement,
} from '@poly-lang/run/operate';
import { addressOf } from '../serving/address.ts';
import { callText } from '../serving/values.ts';
import type { HoldOptions, ReasonOptions } from './calls.ts';
import { NOTE_LENGTH_MAX, type Unsigned } from './drafts.ts';
import { badRequest } from './names.ts';

const LIFE_MS = 3_600_000;
const REHEARSAL = { record: 'rehearsal', by: '', reason: '' };

export interface RepairDraft {
  readonly type: 'settlement' | 'retry' | 'abandonment' | 'pause' | 'resumption';
  readonly body: Unsigned<Settlement> | Unsigned<Retry> | Unsigned<Abandonment> | Unsigned<Pause>;
  /** It completes "… is about to". */
  readonly asks: string;
  readonly facts: readonly (readonly [label: string, text: string])[];
  readonly done: string;
}

type Reasoned = Partial<ReasonOptions>;

export const SAY_WHY = `Say why, with \`--reason\` or \`reason\`: a text of 1 to ${NOTE_LENGTH_MAX} characters, which is signed and kept.`;

export const isReason = (given: unknown): given is string =>
  typeof given === 'string' && given.trim() !== '' && given.length <= NOTE_LENGTH_MAX;

function termsOf(now: number, reason: unknown): { readonly reason: string; readonly expiresAt: number } {
  if (!isReason(reason)) throw badRequest(SAY_WHY);
  return { reason, expiresAt: now + LIFE_MS };
}

const factsOf = ({ id, kind, data, instance, key }: Awaited<ReturnType<typeof findIntent>>): RepairDraft['facts'] => [
  ['intent', id],
  ['effect', callText(kind, undefined, data)],
  ['instance', instance],
  ['sent as', key],
];

export function draftSettlement(
  { context }: Kernel,
  named: string,
  { happened, reason }: Reasoned & { readonly happened?: boolean },
): Promise<RepairDraft> {
  if (typeof happened !== 'boolean') throw badRequest('`happened` must be true or false.');
  return context.look(async (work) => {
    const intent = await findIntent(work.session, named);
    const body = { intent: intent.id, attempts: intent.attempts, happened, ...termsOf(work.now, reason) };
    await resolve({ context, work }, body, REHEARSAL);
    const held =
      intent.outcome !== null && intent.outcome !== 'exhausted'
        ? ''
        : ` Its claim and budgets, if it has any, are ${happened ? 'kept' : 'released'}.`;
    const told =
      intent.outcome === null && !intent.retry
        ? 'Its machine is offered the completion.'
        : 'Its machine is not told again.';
    const what = happened ? 'happened' : 'did not happen';
    const done = `Resolved: intent ${intent.id} ${what}.${held} ${told}`;
    return { type: 'settlement', body, asks: `say that this ${what}`, facts: factsOf(intent), done };
  });
}

export function draftRetry({ context }: Kernel, named: string, { reason }: Reasoned): Promise<RepairDraft> {
  return context.look(async (work) => {
    const intent = await findIntent(work.session, named);
    const body = { intent: intent.id, attempts: intent.attempts, ...termsOf(work.now, reason) };
    await retry({ context, work }, body, REHEARSAL);
    const hold = holdsIn(work.rules).find(({ kind }) => (kind ?? intent.kind) === intent.kind);
    const done = `A worker will attempt it again, with the same key. See \`poly why ${intent.id}\`.${hold ? ` For now it waits: ${hold.message}` : ''}`;
    return { type: 'retry', body, asks: 'have this attempted again', facts: factsOf(intent), done };
  });
}

/** `named` is MACHINE/KEY, an id, or the start of one. */
export function draftAbandonment(kernel: Kernel, named: string, { reason }: Reasoned): Promise<RepairDraft> {
  const { context } = kernel;
  return context.look(async (work) => {
    const instance = String(named).includes('/')
      ? addressOf(kernel, named).id
      : await instanceStarting(work, String(named));
    if (!(await work.get('instances', instance)))
      throw new RuntimeError('not-found', `There is no instance ${named}. \`poly ls\` lists them.`);
    const body = { instance, ...termsOf(work.now, reason) };
    await abandon({ context, work }, body, REHEARSAL);
    const { machine, key, state } = (await work.get('instances', instance)) ?? {};
    const ends = work.links.flatMap(({ event }) => (event.type === 'completed' ? [event] : []));
    const facts = [
      ['instance', `${machine}${key === null ? '' : `/${key}`}  ${instance}`],
      ['state', JSON.stringify(state)],
      ...ends.map(({ intent, outcome }) => ['ends', `intent ${intent}, as ${outcome}`] as const),
    ] as const;
    const doubts = ends.filter(({ outcome }) => outcome === 'exhausted').length;
    const left = doubts > 0 ? ` It leaves ${showCount(doubts, 'intent')} in doubt: see \`poly ls --attention\`.` : '';
    const done = `Abandoned. The instance takes no more steps, and nothing more is sent for it.${left}`;
    return { type: 'abandonment', body, asks: 'abandon this, for good', facts, done };
  });
}

export function draftHold(
  { context }: Kernel,
  type: 'pause' | 'resumption',
  { kind: given, reason = 'no reason was given' }: HoldOptions,
): Promise<RepairDraft> {
  const kind = given ?? null;
  return context.look(async ({ rules, now }) => {
    refuseUnknownKind(rules, kind);
    const [body, what] = [{ kind, ...termsOf(now, reason) }, kind ?? 'every kind'];
    if (type === 'pause') {
      const done = `Paused ${what}. No worker starts an attempt until \`poly resume\`, and those under way finish.`;
      return { type, body, asks: 'pause', facts: [['kind', what]], done };
    }
    refusePartialResumption(rules, kind);
    const lifted = holdsIn(rules).filter((hold) => kind === null || hold.kind === kind);
    const restored = rules.hold ? ' The store is still held after a restore: see `poly reconcile`.' : '';
    const done = `${lifted.length > 0 ? `Resumed ${what}.` : `There was no hold on ${kind ?? 'any kind'}.`}${restored}`;
    return { type, body, asks: `resume ${what}`, facts: lifted.map(({ message }) => ['lifts', message]), done };
  });
}
