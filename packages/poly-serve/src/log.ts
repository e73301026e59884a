// One JSON object a line. A request's URL, headers and data are never among its fields, so no credential is.
import { printable } from '@poly-lang/core';
import type { LedgerEvent, Notice } from '@poly-lang/run';

export interface LogEntry {
  readonly level: 'info' | 'warn' | 'error';
  readonly event: string;
  readonly [field: string]: unknown;
}

export type Log = (entry: LogEntry) => void;

export const stamped = (entry: LogEntry): LogEntry => ({ time: new Date().toISOString(), ...entry });

export const logLine = (entry: LogEntry): string => printable(JSON.stringify(entry));

export const entryOfNotice = ({ level, ...notice }: Notice): LogEntry => ({ level, event: 'notice', ...notice });

/** What happened, without the data: that is the ledger's to keep. */
export function entryOfEvent(event: LedgerEvent): LogEntry | undefined {
  const shared = { level: 'info', event: event.type, instance: event.instance } as const;
  switch (event.type) {
    case 'step': {
      const { seq, action, stepKind, rejectReason, origin } = event;
      return { ...shared, seq, action, origin: origin.kind, stepKind, rejectReason };
    }
    case 'answer': {
      const { intent, attempt, answer, reason } = event;
      return { ...shared, level: answer === 'ok' ? 'info' : 'warn', intent, attempt, answer, reason };
    }
    case 'completed':
      return { ...shared, intent: event.intent, outcome: event.outcome, reason: event.reason };
    default:
      return undefined;
  }
}
