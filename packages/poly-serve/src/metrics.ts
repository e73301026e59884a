// Counters are this process's own, and gauges are the whole store's. No label holds a caller's text.
import type { LedgerEvent, Notice, Status } from '@poly-lang/run';
import { counter, gauge, gauges, histogram } from './prometheus.ts';

const BOUNDS_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];

export interface Metrics {
  countEvent(event: LedgerEvent): void;
  countNotice(notice: Notice): void;
  countRequest(method: string, route: string, status: number, durationMs: number): void;
  countTurnedAway(reason: string): void;
  /** `status` is null while the store is down. */
  render(build: string, status: Status | null, idle: number | null): string;
}

const storeGauges = (status: Status): string[] => [
  gauge(
    'poly_store_held',
    'Whether effects are held until a person reconciles the store.',
    status.hold === null ? 0 : 1,
  ),
  gauge('poly_store_clock_ahead_seconds', "How far the store's time is ahead of the clock.", status.aheadMs / 1000),
  gauge('poly_intents_open', 'Effects that are not completed.', status.intents),
  gauge('poly_escalations_waiting', 'Effects that wait for a person.', status.escalations),
  gauge('poly_intents_in_doubt', 'Effects that ended in doubt, and that no person has resolved.', status.inDoubt),
  gauge(
    'poly_completions_rejected',
    'Completions that a machine rejected, and that no person has dealt with.',
    status.rejectedCompletions,
  ),
  gauge('poly_holds', 'Holds on attempts, by a person or a 401.', status.holds.length),
  gauges(
    'poly_kind_held',
    'Each hold on attempts. The kind * is every kind.',
    status.holds.map(({ kind, cause }) => [1, { kind: kind ?? '*', cause }]),
  ),
  gauge('poly_timers_pending', 'Timers that have not fired.', status.timers),
  gauge('poly_messages_pending', 'Messages that are not delivered.', status.messages),
];

export function createMetrics(): Metrics {
  const events = counter('poly_ledger_events_total', 'Ledger events written, by type.');
  const steps = counter('poly_steps_total', 'Steps, by action, where it came from and what the machine made of it.');
  const answers = counter('poly_attempts_total', 'Attempts at effects that have ended, by answer.');
  const outcomes = counter('poly_intents_completed_total', 'Effects completed, by outcome.');
  const decisions = counter('poly_gate_decisions_total', 'What the gate and people decided, by outcome and reason.');
  const notices = counter('poly_notices_total', 'Warnings and errors of the runtime, by code.');
  const requests = counter('poly_http_requests_total', 'Requests answered, by route and status.');
  const turnedAway = counter('poly_http_turned_away_total', 'Requests and connections refused before any route.');
  const durations = histogram('poly_http_request_duration_seconds', 'Time to make a reply, by route.', BOUNDS_SECONDS);
  return {
    countEvent(event) {
      events.add({ type: event.type });
      if (event.type === 'step') steps.add({ action: event.action, origin: event.origin.kind, kind: event.stepKind });
      if (event.type === 'answer') answers.add({ answer: event.answer });
      if (event.type === 'allowed' || event.type === 'held') decisions.add({ outcome: event.type, reason: '' });
      if (event.type === 'denied' || event.type === 'escalated' || event.type === 'approved')
        decisions.add({ outcome: event.type, reason: event.reason });
      if (event.type === 'completed') outcomes.add({ outcome: event.outcome });
    },
    countNotice: ({ code }) => notices.add({ code }),
    countRequest(method, route, status, durationMs) {
      requests.add({ method, route, status });
      durations.observe({ method, route }, durationMs / 1000);
    },
    countTurnedAway: (reason) => turnedAway.add({ reason }),
    render: (build, status, idle) =>
      [
        gauge('poly_build_info', 'The digest of the build that is served.', 1, { build }),
        gauge('poly_store_up', 'Whether the store answers.', status ? 1 : 0),
        ...(status ? storeGauges(status) : []),
        ...(idle === null
          ? []
          : [gauge('poly_instances_idle', 'Unfinished instances that have been idle too long.', idle)]),
        ...[events, steps, answers, outcomes, decisions, notices, requests, turnedAway, durations].map((each) =>
          each.render(),
        ),
        gauge('process_resident_memory_bytes', 'Resident memory.', process.memoryUsage.rss()),
      ].join(''),
  };
}
