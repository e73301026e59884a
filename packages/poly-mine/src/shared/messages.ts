// What each miner is asked beside the log, and what it answers. No answer names a case, so none grows with the log.
import type { Rule, Statement } from './rule.ts';

export interface RuleRequest {
  readonly confidence: number;
  /** Whether to leave out every rule that some case breaks. */
  readonly exact: boolean;
}

export type DropReason = 'implied' | 'chance' | 'unproven';

export interface RuleAnswer {
  readonly rules: readonly Rule[];
  readonly provisional: readonly Rule[];
  /** The best supported of the rules that hold, or nearly, and were not kept. */
  readonly dropped: readonly (Rule & { readonly reason: DropReason })[];
  readonly droppedCount: number;
}

export interface FlowRequest {
  readonly rules: readonly Rule[];
}

/** The property that states a rule, or why there is none. */
export type Standing = { readonly property: string } | { readonly property: null; readonly unstated: string };

export interface FlowQuality {
  readonly phases: number;
  readonly heldOut: number;
  readonly fitness: number;
  readonly precision: number;
  readonly precisionAllPrefixes: number;
}

export interface FlowAnswer extends FlowQuality {
  readonly program: string;
  /** For each activity. */
  readonly actions: readonly string[];
  /** For each rule. */
  readonly standings: readonly Standing[];
}

export type BoundsStatement = Extract<Statement, { kind: 'bounds' }>;
