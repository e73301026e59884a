// What the store says of one instance that is on an older build: all that can be judged without a search.
import { canonicalJson, Failure, type JsonObject } from '@poly-lang/core';
import { RuntimeError } from '../errors.ts';
import { initialState } from '../kernel/evaluate.ts';
import type { Machine } from '../kernel/programs.ts';
import type { LedgerEvent } from '../ledger/events.ts';
import { chainPages, readable } from '../ledger/snapshot.ts';
import type { Session } from '../store/database.ts';
import { selectRows } from '../store/read.ts';
import type { InstanceRow } from '../store/rows.ts';
import { carryState, whyInvalid } from './carry.ts';
import type { StayingInstance } from './report.ts';
import type { Subject } from './subject.ts';

export type Stay = Pick<StayingInstance, 'code' | 'reason'>;
export type Created = Extract<LedgerEvent, { readonly type: 'created' }>;

export interface Candidate {
  readonly row: InstanceRow;
  /** In the loaded build. */
  readonly machine: Machine;
  readonly state: JsonObject;
  /** What it has emitted, of the kinds that the loaded build's path properties name. */
  readonly history: readonly { readonly kind: string; readonly data: JsonObject }[];
  /** Whether it started as a configuration gives it, and not as its machine does alone. */
  readonly isWired: boolean;
}

export async function whyBusy(session: Session, id: string): Promise<Stay | undefined> {
  const [intent] = await selectRows(session, 'intents', 'WHERE instance = $1 AND due_at IS NOT NULL LIMIT 1', [id]);
  if (intent) return { code: 'open-intent', reason: `its ${intent.kind} is not completed` };
  const [message] = await selectRows(session, 'messages', 'WHERE instance = $1 OR sender = $1 LIMIT 1', [id]);
  return message && { code: 'open-message', reason: `a message ${message.action} to or from it is not delivered` };
}

const watchedKinds = ({ module }: Machine): string[] =>
  module.description.properties
    .flatMap((property) => (property.kind === 'path' ? property.rules : []))
    .flatMap((rule) => (rule.kind === 'count' ? [rule.effectKind] : [rule.earlier, rule.later]));

async function readPast(
  session: Session,
  id: string,
  kinds: readonly string[],
): Promise<{ readonly created: Created; readonly history: Candidate['history'] }> {
  let created: Created | undefined;
  const history: Candidate['history'][number][] = [];
  for await (const page of chainPages(session, id)) {
    for (const { position, body } of page) {
      const event = readable<LedgerEvent>(body, `Event ${position} of ${id}`);
      if (event.type === 'created') created = event;
      for (const intent of (event.type === 'step' && event.intents) || [])
        if (intent.intent === 'emit' && kinds.includes(intent.kind))
          history.push({ kind: intent.kind, data: intent.data });
    }
    if (kinds.length === 0) break;
  }
  if (!created) throw new Failure(`The instance ${id} has lost its first event. Run \`poly ledger verify\`.`);
  return { created, history };
}

async function examine({ program, programs }: Subject, session: Session, row: InstanceRow): Promise<Candidate | Stay> {
  const machine = program.machines.get(row.machine);
  if (!machine) return { code: 'no-machine', reason: `the new build has no ${row.machine}` };
  if (row.marked) return { code: 'marked', reason: 'it is marked, since it took a value outside what was checked' };
  const busy = await whyBusy(session, row.id);
  if (busy) return busy;
  const old = await programs.machineOf(session, row);
  const carried = carryState(old, machine, row);
  if ('reason' in carried) return { code: 'field', reason: carried.reason };
  // A finished instance rejects whatever its timers bring.
  for (const timer of row.terminal ? [] : await selectRows(session, 'timers', 'WHERE instance = $1', [row.id])) {
    const reason = whyInvalid(old, machine, timer);
    if (reason) return { code: 'timer', reason };
  }
  const { created, history } = await readPast(session, row.id, watchedKinds(machine));
  const first = await programs.machineOf(session, { ...row, build: created.build });
  const isWired = !!created.role || canonicalJson(created.state) !== canonicalJson(initialState(first.module, row.id));
  return { row, machine, state: carried.state, history, isWired };
}

export function readCandidate(subject: Subject, session: Session, row: InstanceRow): Promise<Candidate | Stay> {
  return examine(subject, session, row).catch((error: unknown) => {
    if (!(error instanceof Failure) || error instanceof RuntimeError) throw error;
    return { code: 'build', reason: error.message };
  });
}
