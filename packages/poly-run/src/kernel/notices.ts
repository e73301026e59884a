import type { LedgerEvent } from '../ledger/events.ts';
import type { Notice } from './results.ts';

/** The events that no caller is told of, and that someone should look into. */
export function noticeOf(event: LedgerEvent): Notice | undefined {
  const warn = (code: Notice['code'], message: string): Notice => ({
    level: 'warn',
    code,
    message,
    instance: event.instance,
  });
  switch (event.type) {
    case 'step':
      if (event.stepKind === 'accepted' || (event.origin.kind !== 'completion' && event.origin.kind !== 'timer'))
        return undefined;
      return warn(
        'step-refused',
        `The ${event.origin.kind} ${event.action} was not accepted (${event.rejectReason ?? event.stepKind}), and will not be offered again.`,
      );
    case 'undelivered':
      return warn(
        'step-refused',
        `The message ${event.action} from ${event.sender} ${event.abandoned ? 'is for an abandoned instance' : "does not fit this instance's build"}, and was dropped.`,
      );
    case 'escalated':
      return warn(
        'escalated',
        `The intent ${event.intent} is held for a person (${event.reason}). See \`poly inbox\`.`,
      );
    case 'held':
      return { ...warn('policy-failed', `The intent ${event.intent} waits, since ${event.message}`), level: 'error' };
    case 'completed':
      if (event.outcome !== 'exhausted') return undefined;
      return warn('in-doubt', `The intent ${event.intent} may or may not have happened: ${event.reason}`);
    case 'answer':
      if (!event.late || event.answer !== 'ok') return undefined;
      return warn(
        'in-doubt',
        `The intent ${event.intent} was answered \`ok\` after it had ended. See \`poly ls --attention\`.`,
      );
    default:
      return undefined;
  }
}
