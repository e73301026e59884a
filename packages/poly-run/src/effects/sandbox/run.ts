// One attempt by a handler's file: turns on its thread, its calls between them, and what its end amounts to.
import { setMaxListeners } from 'node:events';
import type { Answer, Attempt } from '../attempt.ts';
import type { Outlet } from '../exchange.ts';
import { quoted } from '../reasons.ts';
import { type Capability, type Conduct, createCapability } from './capability.ts';
import type { Loan, Pool } from './pool.ts';
import { CALLS_MAX, type Call, type End, type Order, type Turn } from './protocol.ts';
import { Breach } from './requests.ts';

/** With it, the replies that wait for a slow handler are few. */
const CALLS_AT_ONCE_MAX = 8;

const stop = (reason: string): End => ({ kind: 'stopped', reason });

async function converse(loan: Loan, capability: Capability, start: Order, signal: AbortSignal): Promise<End> {
  const aborted = new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
  const queued: (ReturnType<Capability['grant']> & { readonly id: number })[] = [];
  const underWay = new Map<number, Promise<Call>>();
  for (let order: Order | undefined = start; order && !signal.aborted; ) {
    const turn: Turn | undefined = await Promise.race([aborted, loan.turn(order)]);
    if (!turn) break;
    const { calls, end } = turn;
    if (end && end.kind !== 'returned') return end;
    try {
      queued.push(...calls.map((call) => ({ ...capability.grant(call), id: call.id })));
    } catch (error) {
      return stop(error instanceof Breach ? error.message : 'made a call that cannot be read');
    }
    if (end) {
      const isHasty = capability.conduct.writesUnderWay > 0 || queued.some(({ isWrite }) => isWrite);
      return isHasty ? stop('returned before a write was answered; `await` each request') : end;
    }
    for (const { id, carryOut } of queued.splice(0, CALLS_AT_ONCE_MAX - underWay.size)) {
      const replied = carryOut().then((reply) => ({ ...reply, id }));
      underWay.set(id, replied);
    }
    if (underWay.size === 0) return stop('waits for a promise that nothing will settle');
    const reply: Call | undefined = await Promise.race([aborted, ...underWay.values()]);
    if (reply) underWay.delete(reply.id);
    order = reply && { kind: 'reply', ...reply };
  }
  return stop(`was given up: ${signal.reason}`);
}

function reasonFor(end: Exclude<End, { kind: 'returned' }>, file: string): string {
  if (end.kind === 'stopped') return quoted(`its handler ${end.reason}`);
  const { name, message, line } = end;
  if (name === 'Refused' || name === 'RequestError') return quoted(message || 'its handler refused');
  const source = file.replace(/^build\/handlers\/(.+)\.js$/, '$1');
  const place = line === undefined ? '' : ` at ${source}:${line}`;
  return quoted(`its handler threw${place}: ${name && `${name}: `}${message}`);
}

/** Only a return is taken on the handler's word. It cannot claim that nothing happened. */
function answerFor(end: End, { liveWrites, retryAfterMs, unauthorized }: Conduct, file: string): Answer {
  if (end.kind === 'returned') return { kind: 'ok', result: JSON.parse(end.json) };
  const reason = reasonFor(end, file);
  const isRefusal = end.kind === 'threw' && end.name === 'Refused';
  if (liveWrites === 0 && unauthorized) return { kind: 'refused', reason, unauthorized };
  if (liveWrites === 0) return { kind: isRefusal ? 'refused' : 'unsent', reason };
  const remark = isRefusal ? ', after a write that may have been carried out' : '';
  return {
    kind: 'in-doubt',
    reason: reason + remark,
    ...(retryAfterMs !== undefined && { retryAfterMs }),
    ...(unauthorized && { unauthorized }),
  };
}

function startOf({ data, key, number, intent, instance, instanceKey }: Attempt, code: string): Order {
  const facts = { key, attempt: number, intent, instance, instanceKey };
  return { kind: 'start', code, json: JSON.stringify({ data, facts }) };
}

export async function runHandler(pool: Pool, outlet: Outlet, file: string): Promise<Answer> {
  const { attempt } = outlet;
  const bytes = attempt.build.files.get(file);
  if (!bytes) return { kind: 'unsent', reason: quoted(`its build has no file ${file}`) };
  const code = new TextDecoder().decode(bytes);
  const capability = createCapability(outlet, code);
  // Each request listens, and Node warns of more than ten.
  setMaxListeners(CALLS_MAX, attempt.signal);
  const loan = await pool.borrow(attempt.signal);
  if (typeof loan === 'string') return { kind: 'unsent', reason: loan };
  try {
    const end = await converse(loan, capability, startOf(attempt, code), attempt.signal);
    return answerFor(end, capability.conduct, file);
  } finally {
    loan.giveBack();
  }
}
