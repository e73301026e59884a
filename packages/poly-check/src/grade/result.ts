// The keys are public: `--json` prints them.
import type { CheckResult, Code, Verdict, Witness, WitnessStep } from '@poly-lang/core';

export type MutationKind =
  | 'drop-require'
  | 'drop-guard'
  | 'drop-condition'
  | 'shift-comparison'
  | 'drop-write'
  | 'drop-intent'
  | 'swap-constructor';

/**
 * | Status | The check of the mutant |
 * |---|---|
 * | caught | has a finding, or a property has become vacuous |
 * | survived | is CLEAN |
 * | strayed | finds nothing within the program's own bounds, and cannot look beyond them |
 * | unknown | was stopped first |
 * | same | does not count, because no run tells it from the original |
 */
export type MutantStatus = 'caught' | 'survived' | 'strayed' | 'unknown' | 'same';

export interface Catch {
  /** `module.Machine` or `module.configuration-name` */
  readonly machine: string;
  readonly file: string;
  /** Null for a built-in check. */
  readonly property: string | null;
  readonly code: Code;
}

export interface Distinction {
  /** `module.Machine` */
  readonly machine: string;
  /** `x in module.configuration-name`, where the run starts from that instance's initial values. */
  readonly instance?: string;
  /** A shortest run of the original whose last step the mutant takes differently. */
  readonly witness: Witness;
  /** That step, as the mutant takes it. */
  readonly instead: WitnessStep;
}

export interface Mutant extends Partial<Distinction> {
  readonly kind: MutationKind;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The handler, guard or function, as in `Desk.Ask`. */
  readonly within: string;
  readonly description: string;
  /** Whole lines, from `line` on. */
  readonly diff: { readonly removed: readonly string[]; readonly added: readonly string[] };
  readonly status: MutantStatus;
  readonly caughtBy: readonly Catch[];
  /** Why it is `strayed` or `unknown`. */
  readonly reason?: string;
}

export interface Share {
  readonly caught: number;
  /** All mutants but those that behave the same. */
  readonly counted: number;
  /** In per cent, rounded down to one decimal. Null when nothing is counted. */
  readonly score: number | null;
}

export interface GradedFile extends Share {
  readonly file: string;
  readonly verdict: Verdict;
  /** Why the verdict is not CLEAN. */
  readonly reason?: string;
}

export interface GradedProperty {
  readonly machine: string;
  readonly file: string;
  readonly name: string;
  readonly caught: number;
  /** The mutants that nothing else catches. */
  readonly caughtAlone: number;
}

export interface GradeResult extends Share {
  readonly format: 1;
  readonly verdict: Verdict;
  /** The least score that passes. */
  readonly min: number;
  readonly files: readonly GradedFile[];
  readonly properties: readonly GradedProperty[];
  readonly mutants: readonly Mutant[];
  /** Of the programs as they stand. Unless that is CLEAN, nothing is graded. */
  readonly check: CheckResult;
}
