// The lawful order of one intent's events, as kernel/outbox.ts writes them.
import type { EffectDescription } from '@poly-lang/core';
import type { IntentRow, Outcome } from '../../store/intent-row.ts';
import type { AnswerKind, LedgerEvent } from '../events.ts';
import { lawful } from './audit.ts';

export type IntentEvent = Exclude<Extract<LedgerEvent, { readonly intent: string }>, { readonly type: 'verdict' }>;

type Row = Omit<IntentRow, 'key' | 'claim' | 'duplicateOf' | 'dueAt' | 'hostKind'> &
  Partial<Pick<IntentRow, 'key' | 'dueAt'>>;

export interface OpenIntent {
  readonly effect: EffectDescription;
  readonly row: Row;
  /** The reason of its last escalation. */
  readonly waitsFor?: string;
  /** What has happened that lets nothing follow but `completed`. */
  readonly ending?: 'denied' | 'resolved' | 'abandoned' | Extract<AnswerKind, 'ok' | 'refused'>;
  readonly isAnsweredOk?: boolean;
}

function lawfulOutcomes({ row, ending }: OpenIntent): Outcome[] {
  if (ending === 'ok') return ['ok', 'exhausted'];
  if (ending === 'resolved') return row.resolution?.happened ? ['ok', 'exhausted'] : ['failed'];
  if (ending === 'abandoned' && row.status !== 'attempting')
    return row.inDoubt ? ['exhausted'] : row.status === 'proposed' ? ['failed', 'duplicate'] : ['failed'];
  if (row.status === 'proposed') return ['duplicate'];
  return row.status === 'allowed' ? [row.inDoubt ? 'exhausted' : 'failed'] : [];
}

/** After a restore, a worker may bring the answer to an attempt that the store has forgotten. */
export function afterEvent(open: OpenIntent, event: IntentEvent, wasRestored: boolean): OpenIntent {
  const { row, effect, ending } = open;
  const { status, attempts } = row;
  const out = `intent ${row.id} is ${ending ?? status} after ${attempts} of ${effect.attempts} attempts, so this \`${event.type}\` cannot follow`;
  const changed = (changes: Partial<Row>, ends?: OpenIntent['ending']): OpenIntent => ({
    ...open,
    row: { ...row, ...changes },
    ending: ends,
  });
  lawful(!ending || event.type === 'completed', out);
  switch (event.type) {
    case 'allowed':
      lawful(status === 'proposed', out);
      return changed({ status: 'allowed', reserved: event.reserved });
    case 'advice':
      lawful(status === 'proposed', out);
      return event.stage === 'gate' ? changed({ advisedAt: event.position }) : open;
    case 'held':
      lawful(status === 'proposed', out);
      return open;
    case 'escalated':
      lawful(status === 'proposed', out);
      return { ...changed({ status: 'escalated' }), waitsFor: event.reason };
    case 'approved':
      lawful(status === 'escalated' && event.reason === open.waitsFor, out);
      return changed({ status: 'proposed', approvals: [...(row.approvals ?? []), event.record] });
    case 'denied':
      lawful(status !== 'attempting', out);
      return changed({ status: 'allowed' }, 'denied');
    case 'attempt': {
      const { attempt, key, at } = event;
      lawful(
        status === 'allowed' && attempt === attempts + 1 && attempt <= effect.attempts + (row.extraAttempts ?? 0),
        out,
      );
      lawful(key === (row.key ?? key), `intent ${row.id} is attempted with another key than before`);
      return changed({ status: 'attempting', attempts: attempt, key, firstAttemptAt: row.firstAttemptAt ?? at });
    }
    case 'answer': {
      const { answer, attempt } = event;
      const isCurrent = status === 'attempting' && attempt === attempts;
      lawful(isCurrent || (answer === 'ok' && (attempt <= attempts || wasRestored)), out);
      if (answer === 'unauthorized') return changed({ status: 'allowed', extraAttempts: (row.extraAttempts ?? 0) + 1 });
      const ends = answer === 'ok' || answer === 'refused' ? answer : undefined;
      const next = changed({ status: 'allowed', inDoubt: row.inDoubt || answer === 'in-doubt' }, ends);
      return { ...next, isAnsweredOk: answer === 'ok' };
    }
    case 'reconciled':
      return changed({
        inDoubt: true,
        attempts: status === 'attempting' ? attempts : attempts + 1,
        firstAttemptAt: row.firstAttemptAt ?? row.createdAt,
      });
    case 'resolved':
      lawful(row.inDoubt && status !== 'attempting', out);
      return changed({ resolution: { record: event.record, happened: event.happened } }, 'resolved');
    case 'retried':
      lawful(status === 'allowed' && attempts > 0, out);
      return open;
    case 'completed':
      lawful(lawfulOutcomes(open).includes(event.outcome), `intent ${row.id} cannot end as \`${event.outcome}\` here`);
      lawful(!event.reserved || (wasRestored && !row.reserved), `intent ${row.id} cannot be counted in a budget here`);
      return changed({
        status: 'completed',
        outcome: event.outcome,
        dueAt: null,
        reserved: event.reserved ?? row.reserved,
      });
  }
}

/** The position of the action that tells the machine, if there is one. */
export function completionOf({ completions }: EffectDescription, outcome: Outcome): number | undefined {
  const on = (wanted: Outcome): number | undefined => completions.find((each) => each.outcome === wanted)?.action;
  return on(outcome) ?? (outcome === 'ok' ? undefined : on('failed'));
}
