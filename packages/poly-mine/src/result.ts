// What `--json` prints and the output folder holds. Every key is public.
import type { Diagnostic, Json, Verdict } from '@poly-lang/core';
import type { LaunchRecord } from '@poly-lang/pins/launch';
import type { ColumnNames, Skipped } from './read/log.ts';
import type { DropReason, Evidence, FlowQuality, Standing, Statement } from './shared/index.ts';

/** The id depends only on what the rule says, so the same rule has it in any log. */
export type NamedRule = { readonly id: string; readonly text: string } & Statement<string> & Evidence;

export type MinedRule = NamedRule & Standing & { readonly brokenBy: readonly string[] };

export type DroppedRule = NamedRule & { readonly reason: DropReason };

/** The first event of a case that the program does not accept. */
export interface Departure {
  /** Its place in the case, from 1. */
  readonly step: number;
  readonly line: number;
  readonly activity: string;
  readonly reason: string;
}

/** A case that breaks a rule, or that the program does not replay. */
export interface Exception {
  readonly case: string;
  /** The ids of the rules. */
  readonly breaks: readonly string[];
  readonly departure: Departure | null;
}

/** The cases that depart in the same way. */
export interface DepartureGroup {
  readonly activity: string;
  readonly reason: string;
  /** The machine's first field, as the cases found it. */
  readonly at: Readonly<Record<string, Json>>;
  /** The actions that the first of the cases could have taken. */
  readonly expected: readonly string[];
  readonly cases: readonly string[];
}

export interface Comparison {
  /** `module.Machine` */
  readonly name: string;
  readonly replayed: number;
  readonly departed: number;
  /** Cases that lack so many values that not all could be tried. */
  readonly undecided: readonly string[];
  readonly departures: readonly DepartureGroup[];
}

export interface MinedMachine extends Comparison, FlowQuality {
  readonly states: number;
  readonly transitions: number;
  readonly learntFrom: number;
  /** By activity. */
  readonly actions: Readonly<Record<string, string>>;
  readonly program: string;
}

export interface MineResult {
  readonly verdict: Verdict;
  readonly cases: number;
  readonly events: number;
  readonly activities: number;
  /** With fewer, nothing is mined. */
  readonly casesNeeded: number;
  readonly columns: ColumnNames;
  readonly notes: readonly string[];
  readonly skipped: readonly Skipped[];
  readonly rules: readonly MinedRule[];
  readonly dropped: readonly DroppedRule[];
  readonly droppedCount: number;
  readonly machine: MinedMachine | null;
  readonly against: (Comparison & { readonly file: string }) | null;
  readonly exceptions: readonly Exception[];
  /** Of the program that was mined or named. */
  readonly diagnostics: readonly Diagnostic[];
  readonly launches: readonly LaunchRecord[];
  readonly files: readonly string[];
}
