// Follows one instance through its events, and works out the rows that they leave.
import { canonicalJson } from '@poly-lang/core';
import { runtimeActions } from '../../kernel/dispatch.ts';
import { actionRowId, timerId } from '../../kernel/ids.ts';
import { outsideDomain } from '../../kernel/offer.ts';
import type { Machine } from '../../kernel/programs.ts';
import { isCheckedStart } from '../../kernel/starts.ts';
import type { Outcome } from '../../store/intent-row.ts';
import type { InstanceRow, TimerRow } from '../../store/rows.ts';
import { carryState } from '../../upgrade/carry.ts';
import type { LedgerEvent, RecordedIntent } from '../events.ts';
import type { AdviceCheck } from './advice.ts';
import { type Audit, Flaw, lawful, shown } from './audit.ts';
import type { GateCheck } from './gate.ts';
import { expectEnded, followAbandonment, followIntent } from './intent-life.ts';
import type { OpenIntent } from './intents.ts';
import type { Repairs } from './repairs.ts';
import type { Replayer } from './replayer.ts';
import type { RowCheck } from './rows.ts';

type Of<Type> = Extract<LedgerEvent, { readonly type: Type }>;

export interface Running {
  readonly machine: Machine;
  readonly replayer: Replayer;
}

export interface Surroundings {
  readonly audit: Audit;
  readonly rows: RowCheck;
  /** The reconciliations that a person signed, by the id of their record. */
  readonly reconciliations: ReadonlySet<string>;
  readonly repairs: Repairs;
  readonly gate: GateCheck;
  adviceFor(machine: string): AdviceCheck;
  running(build: string, machine: string): Promise<Running>;
  storedAt(event: Of<'step'>): Promise<(body: string) => boolean>;
}

export interface Life {
  running: Running;
  readonly advice: AdviceCheck;
  row: Omit<InstanceRow, 'terminal' | 'position' | 'head' | 'updatedAt'>;
  readonly intents: Map<string, OpenIntent>;
  /** Those that ended in doubt or by a person's word, whose rows may yet change. */
  readonly ended: Map<string, OpenIntent>;
  /** By intent, the outcomes whose completions were rejected, until a person deals with them. */
  readonly rejected: Map<string, Outcome>;
  readonly timers: Map<string, Omit<TimerRow, 'dueAt'>>;
  /** What the runtime writes in the same commit as the last event. */
  readonly owed: ('marked' | { readonly intent: string; readonly outcome: string; readonly action: string })[];
}

export async function beginLife(around: Surroundings, event: LedgerEvent): Promise<Life> {
  lawful(event.type === 'created', 'its first event is not `created`');
  const { instance: id, machine, key, build, state, at } = event;
  const running = await around.running(build, machine);
  if (!isCheckedStart(running.machine, id, state))
    throw new Flaw('replay', `it starts as ${shown(state)}, which its build never checked as a start`);
  const row = { id, machine, key, build, state, marked: false, seq: 0, createdAt: at };
  const advice = around.adviceFor(machine);
  return {
    running,
    advice,
    row,
    intents: new Map(),
    ended: new Map(),
    rejected: new Map(),
    timers: new Map(),
    owed: [],
  };
}

function checkOrigin({ rows }: Surroundings, life: Life, event: Of<'step'>): void {
  const { instance, origin, action, data } = event;
  const owed = life.owed.shift();
  const isOwed = typeof owed === 'object' && origin.kind === 'completion';
  lawful(
    isOwed
      ? owed.intent === origin.intent && owed.outcome === origin.outcome && owed.action === action
      : !owed && origin.kind !== 'completion',
    `${action} is not the completion that is due here`,
  );
  if (origin.kind === 'dispatch') {
    lawful(!runtimeActions(life.running.machine.module).has(action), `only the runtime may offer ${action}`);
    const { seq, stepKind, state } = event;
    if (origin.actionId !== undefined && state)
      rows.expect('actions', instance, {
        id: actionRowId(instance, origin.actionId),
        result: { seq, stepKind, state },
      });
  } else if (origin.kind === 'timer') {
    const timer = life.timers.get(timerId(instance, origin));
    const isSame = timer?.action === action && canonicalJson(timer.data) === canonicalJson(data);
    lawful(isSame && timer.deadline === origin.deadline && timer.deadline <= event.at, `no timer for ${action} is due`);
    life.timers.delete(timer.id);
  } else if (origin.kind === 'message') {
    rows.pass('delivered', { id: origin.message, instance, sender: origin.sender, action, data });
  }
}

function issue({ rows }: Surroundings, life: Life, { instance, cause, at }: Of<'step'>, intent: RecordedIntent): void {
  if (intent.intent === 'emit') {
    const { id, kind, data } = intent;
    const effect = life.running.machine.module.description.effects.find(({ name }) => name === intent.effect);
    lawful(effect && !life.intents.has(id), `intent ${id} is proposed twice`);
    const proposal = { id, instance, effect: effect.name, kind, data, cause, createdAt: at };
    const untried = { status: 'proposed', outcome: null, attempts: 0, inDoubt: false, firstAttemptAt: null } as const;
    life.intents.set(id, { effect, row: { ...proposal, ...untried } });
  } else if (intent.intent === 'send') {
    const { id, to, action, data } = intent;
    lawful((id === null) === (to === null), `its message ${action} has no id`);
    if (id !== null) rows.pass('sent', { id, instance: String(to), sender: instance, action, data });
  } else if (intent.intent === 'after') {
    const { key, index, action, data, delayMs } = intent;
    const [id, deadline] = [timerId(instance, intent), Math.min(at + delayMs, Number.MAX_SAFE_INTEGER)];
    life.timers.set(id, { id, instance, key, index, action, data, cause, deadline });
  } else {
    life.timers.delete(timerId(instance, intent));
  }
}

async function followStep(around: Surroundings, life: Life, event: Of<'step'>): Promise<void> {
  const { row } = life;
  lawful(event.seq === row.seq + 1, `step ${event.seq} follows step ${row.seq}`);
  lawful(!row.abandoned, 'it takes a step after it was abandoned');
  const replayed = life.running.replayer.step(row.id, row.state, event, await around.storedAt(event));
  if ('difference' in replayed) throw new Flaw('replay', `for ${event.action} the ledger says ${replayed.difference}`);
  around.audit.counts.replayed++;
  checkOrigin(around, life, event);
  life.advice.step(event);
  if (event.origin.kind === 'completion' && event.stepKind !== 'accepted')
    life.rejected.set(event.origin.intent, event.origin.outcome);
  life.row = { ...row, seq: event.seq, state: event.state ?? row.state };
  for (const intent of event.intents ?? []) issue(around, life, event, intent);
  if (!row.marked && outsideDomain(replayed.parts).length > 0) life.owed.push('marked');
}

async function followUpgrade(around: Surroundings, life: Life, event: Of<'upgraded'>): Promise<void> {
  const { row } = life;
  lawful(event.from === row.build, 'it is upgraded from a build that it did not run');
  lawful(life.intents.size === 0 && !row.marked, 'it is upgraded while it is marked, or has an open intent');
  const running = await around.running(event.build, row.machine);
  const carried = carryState(life.running.machine, running.machine, row);
  if (!('state' in carried) || canonicalJson(carried.state) !== canonicalJson(event.state))
    throw new Flaw('replay', `an upgrade does not turn ${shown(row.state)} into ${shown(event.state)}`);
  life.running = running;
  life.row = { ...row, build: event.build, state: event.state };
}

/** Throws `Flaw`. */
export async function followEvent(around: Surroundings, life: Life, event: LedgerEvent): Promise<void> {
  if (event.type === 'step') return followStep(around, life, event);
  const owed = life.owed.shift();
  lawful(
    owed === (event.type === 'marked' ? 'marked' : undefined),
    `\`${event.type}\` is not the event that is due here`,
  );
  switch (event.type) {
    case 'created':
      throw new Flaw('unlawful', 'it is created twice');
    case 'marked':
      life.row = { ...life.row, marked: true };
      return;
    case 'undelivered':
      return around.rows.pass('delivered', { ...event, id: event.message });
    case 'upgraded':
      return followUpgrade(around, life, event);
    case 'abandoned':
      return followAbandonment(around, life, event);
    case 'verdict':
      return life.advice.verdict(event);
    case 'advice':
      followIntent(around, life, event);
      return life.advice.advice(life, event);
    case 'resolved':
    case 'retried':
    case 'allowed':
    case 'denied':
    case 'escalated':
    case 'approved':
    case 'held':
    case 'attempt':
    case 'answer':
    case 'completed':
    case 'reconciled':
      return followIntent(around, life, event);
    default:
      throw new Flaw('unlawful', `this Poly writes no event of the type ${shown((event as LedgerEvent).type)}`);
  }
}

/** Throws `Flaw`. */
export function endLife(around: Surroundings, life: Life, last: LedgerEvent, head: string): void {
  const { rows } = around;
  const { row, running, intents, timers, owed } = life;
  if (owed.length > 0 || [...intents.values()].some(({ ending }) => ending))
    throw new Flaw('truncated', 'its events end in the middle of a commit');
  const terminal = running.replayer.isTerminal(row.id, row.state);
  rows.expect('instances', row.id, {
    abandoned: undefined,
    ...row,
    terminal,
    position: last.position,
    head,
    updatedAt: last.at,
  });
  for (const intent of intents.values()) rows.expect('intents', row.id, intent.row);
  expectEnded(around, life);
  for (const timer of timers.values()) rows.expect('timers', row.id, timer);
}
