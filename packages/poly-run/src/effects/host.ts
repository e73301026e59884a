// A kind that poly.json hands to the host program. Poly cannot see what it does, and takes its word.
import type { Json } from '@poly-lang/core';
import type { Answer, Attempt } from './attempt.ts';
import { contextOf } from './contents.ts';
import type { HostHandler } from './handler-types.ts';
import { quoted, TOO_LATE } from './reasons.ts';

/** The handler has acted, even if what it returned is no JSON. */
function asJson(result: unknown): Json {
  try {
    return JSON.parse(JSON.stringify(result) ?? 'null');
  } catch {
    return null;
  }
}

/** By name, since a program may hold two copies of the class. Another error's message could hold the host's own secrets. */
function answerFor(thrown: unknown): Answer {
  const { name, message, code } = Object(thrown) as Record<string, unknown>;
  if (name === 'Refused') return { kind: 'refused', reason: quoted(String(message || 'its host handler refused')) };
  const words = [name, code].filter(
    (word) => typeof word === 'string' && /^([A-Za-z]*Error|[A-Z\d_]{1,32})$/.test(word),
  );
  return { kind: 'in-doubt', reason: quoted(['its host handler threw', ...words].join(' ')) };
}

export async function askHost(attempt: Attempt, handler: HostHandler | undefined): Promise<Answer> {
  const { plan, data, signal } = attempt;
  if (!handler) {
    const call = `handle(${JSON.stringify(plan.kind)}, …)`;
    return { kind: 'unsent', reason: `the host program has no handler for it: call \`${call}\`` };
  }
  if (!attempt.maySend()) return TOO_LATE;
  try {
    // A copy, so that a handler that changes its data does not change the intent.
    return { kind: 'ok', result: asJson(await handler(structuredClone(data), { ...contextOf(attempt), signal })) };
  } catch (thrown) {
    return answerFor(thrown);
  }
}
