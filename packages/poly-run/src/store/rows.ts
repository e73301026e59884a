// What a store holds. Each row is kept as JSON under its id, and schema.ts says which parts are also columns.
import type { BudgetCap, CallerKind, Json, JsonObject } from '@poly-lang/core';
import type { RuleMemory } from '@poly-lang/gate/facts';
import type { IntentRow } from './intent-row.ts';

/** The authenticated caller behind a step. Its completions, timers and messages inherit it. */
export interface Cause {
  readonly kind: CallerKind;
  readonly name: string;
}

/** What each real rule remembers of an instance's first `seq` steps. `key` names the rules. */
export interface Trail {
  readonly key: string;
  readonly seq: number;
  readonly memories: readonly RuleMemory[];
}

export interface InstanceRow {
  readonly id: string;
  readonly machine: string;
  readonly key: string | null;
  /** The digest of the build that it runs. */
  readonly build: string;
  readonly state: JsonObject;
  readonly terminal: boolean;
  /** It has left what was checked, so its irreversible effects escalate. */
  readonly marked: boolean;
  /** How many steps it was offered, accepted or not. */
  readonly seq: number;
  /** The position and hash of its last event. */
  readonly position: number;
  readonly head: string;
  readonly trail?: Trail;
  readonly createdAt: number;
  readonly updatedAt: number;
  /** The record by which a person gave it up. It takes no more steps. */
  readonly abandoned?: string;
}

export interface StepResult {
  /** Counts the instance's steps from 1, accepted or not. */
  readonly seq: number;
  readonly stepKind: 'accepted' | 'rejected' | 'unhandled';
  readonly rejectReason?: string;
  /** After the step. */
  readonly state: JsonObject;
}

/** An accepted step's `actionId`. */
export interface ActionRow {
  readonly id: string;
  /** A digest of the caller, action, data and claims. */
  readonly request: string;
  /** The names of those claims. */
  readonly claims: readonly string[];
  readonly result: StepResult;
}

/** Something of an intent that waits for a person. The row goes once it is dealt with. */
export interface AttentionRow {
  readonly id: string;
  readonly what: 'in-doubt' | 'rejected-completion';
  readonly intent: string;
  readonly instance: string;
  readonly reason: string;
  readonly since: number;
}

export interface TimerRow {
  readonly id: string;
  readonly instance: string;
  readonly key: string;
  readonly index?: Json;
  readonly action: string;
  readonly data: JsonObject;
  readonly cause: Cause;
  readonly deadline: number;
  /** The deadline, or later if firing it has failed. */
  readonly dueAt: number;
}

export interface MessageRow {
  readonly id: string;
  /** The receiver. */
  readonly instance: string;
  readonly sender: string;
  readonly action: string;
  readonly data: JsonObject;
  readonly cause: Cause;
  readonly dueAt: number;
}

/** A `once per` claim. Its id is a digest of the project, the kind and the values. */
export interface ClaimRow {
  readonly id: string;
  readonly holder: string | null;
  readonly releases: number;
}

export interface BodyRow {
  /** The value of its `Content`. */
  readonly id: string;
  readonly source: string;
  readonly audience: string | null;
  readonly owner: string | null;
  readonly cause: Cause;
  readonly size: number;
  readonly createdAt: number;
  readonly erasedAt: number | null;
  /** From the inputs of the decision that made it: their classes, their owners, and the time of the oldest. */
  readonly inherits?: {
    readonly classes: readonly string[];
    readonly owners: readonly string[];
    readonly since: number;
  };
  /** The same, for an answer that was stored outside its decision's context. It came later, so the id does not bind it. */
  readonly acquired?: BodyRow['inherits'];
}

/** What one cap of a budget has counted. `window` is the instance for `run`, and otherwise the UTC period. */
export interface AccountRow {
  readonly id: string;
  readonly budget: string;
  readonly period: BudgetCap['period'];
  readonly window: string;
  readonly scope: string | null;
  /** Spent and reserved together, as decimal text. */
  readonly used: string;
}

/** The monitors of the policies of one module. */
export interface MonitorsRow {
  readonly id: string;
  readonly scope: string;
  /** How many intents they have seen allowed. */
  readonly turn: number;
  readonly states: readonly (readonly [monitor: string, state: string])[];
}

/** What erasing a body removes. Without the salt, its id does not confirm a guess at its bytes. */
export interface BytesRow {
  readonly id: string;
  readonly base64: string;
  readonly salt: string;
}

export interface BuildRow {
  readonly id: string;
  readonly certificate: string;
  /** In base64. */
  readonly files: readonly (readonly [path: string, bytes: string])[];
  readonly storedAt: number;
  /** When this certificate took the place of another. */
  readonly certifiedAt?: number;
}

/** How many irreversible attempts one run of a worker has recorded. */
export interface WorkerRow {
  readonly id: string;
  readonly attempts: number;
}

/** What a target's own records show that it did. */
export interface Sent {
  readonly kind: string;
  readonly data: JsonObject;
}

/** A signed record of a person's, such as a reconciliation. */
export interface RecordRow {
  readonly id: string;
  readonly type: string;
  readonly envelope: Json;
  /** The list whose digest a reconciliation signs. A later `once per` fills in its claims from this. */
  readonly sent?: readonly Sent[];
  /** What it is found by, if it goes on standing: see `subjectOf`. */
  readonly subject?: string;
  readonly storedAt: number;
}

export interface Rows {
  readonly instances: InstanceRow;
  readonly actions: ActionRow;
  readonly intents: IntentRow;
  readonly timers: TimerRow;
  readonly messages: MessageRow;
  readonly claims: ClaimRow;
  readonly bodies: BodyRow;
  readonly bytes: BytesRow;
  readonly builds: BuildRow;
  readonly workers: WorkerRow;
  readonly records: RecordRow;
  readonly accounts: AccountRow;
  readonly monitors: MonitorsRow;
  readonly attention: AttentionRow;
}

export type Table = keyof Rows;
