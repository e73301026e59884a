// What calls to the runtime take and give. The library publishes these types, so they reach no engine's.
import type { JsonObject } from '@poly-lang/core';
import type { IntentRow } from '../store/intent-row.ts';
import type { BodyRow, InstanceRow, TimerRow } from '../store/rows.ts';

export interface Created {
  readonly id: string;
  /** False if the key had an instance already. */
  readonly created: boolean;
  readonly seq: number;
  readonly state: JsonObject;
}

export interface Deployed {
  readonly created: boolean;
  /** The id of each instance, by its name in the configuration, such as `guests[0]`. */
  readonly instances: Readonly<Record<string, string>>;
}

export type InstanceSummary = Omit<InstanceRow, 'position' | 'head' | 'trail'>;

export interface InstanceView extends InstanceSummary {
  /** Those that are not completed. */
  readonly intents: readonly Pick<IntentRow, 'id' | 'kind' | 'data' | 'status' | 'attempts' | 'inDoubt' | 'dueAt'>[];
  readonly timers: readonly Pick<TimerRow, 'key' | 'index' | 'action' | 'data' | 'deadline'>[];
}

export interface ListOptions {
  readonly machine?: string;
  /** The `next` of the page before. */
  readonly after?: string;
  /** From 1 to 1,000. Default: 100. */
  readonly limit?: number;
}

export interface InstancePage {
  readonly instances: readonly InstanceSummary[];
  /** Null on the last page. */
  readonly next: string | null;
}

export interface Backlog {
  readonly intents: number;
  readonly timers: number;
  readonly messages: number;
}

export interface BodyOptions {
  /** Where it came from. Default: `caller`, which anyone may name and nothing trusts. */
  readonly source?: string;
  readonly audience?: string;
  readonly owner?: string;
}

export interface Body extends Pick<BodyRow, 'id' | 'source' | 'audience' | 'owner' | 'createdAt'> {
  readonly bytes: Uint8Array;
}

/** Why attempts are not being made. */
export interface Hold {
  /** Null for every kind. */
  readonly kind: string | null;
  /** By a person, or by a target's 401. */
  readonly cause: 'paused' | 'unauthorized';
  readonly since: number;
  readonly message: string;
}

export interface Status extends Backlog {
  readonly holds: readonly Hold[];
  /** How many of each `poly ls --attention` lists. */
  readonly inDoubt: number;
  readonly rejectedCompletions: number;
  /** The intents that wait for a person. */
  readonly escalations: number;
  /** Why nothing is being sent, after a restore. */
  readonly hold: string | null;
  /** The store's time, and how far that is ahead of the clock since the clock went back. */
  readonly now: number;
  readonly aheadMs: number;
}

/** Something that an operator should know, and that is not in the ledger or is easily missed there. */
export interface Notice {
  readonly level: 'warn' | 'error';
  /** More may be added. */
  readonly code:
    | 'anchor-not-lasting'
    | 'other-limits'
    | 'webhook-failed'
    | 'policy-failed'
    | 'held'
    | 'paused'
    | 'unauthorized'
    | 'resumed'
    | 'step-refused'
    | 'escalated'
    | 'in-doubt'
    | 'worker-failed';
  readonly message: string;
  readonly instance?: string;
}
