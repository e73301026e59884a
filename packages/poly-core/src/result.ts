import type { Code } from './codes.ts';
import type { Json, JsonObject } from './description.ts';
import type { Span } from './syntax.ts';
import type { Verdict } from './verdict.ts';

export type WitnessIntent =
  | { readonly intent: 'emit'; readonly effect: string; readonly kind: string; readonly data: JsonObject }
  | { readonly intent: 'send'; readonly to: Json; readonly action: string; readonly data: JsonObject }
  | {
      readonly intent: 'after';
      readonly key: string;
      readonly index?: Json;
      readonly delayMs: number;
      readonly action: string;
      readonly data: JsonObject;
    }
  | { readonly intent: 'cancel'; readonly key: string; readonly index?: Json };

export interface WitnessStep {
  /** In a configuration, the instance that takes the step, as in `buyers[0]`. */
  readonly instance?: string;
  /** Where the step delivers a message, the position in `steps` of the one that sent it; null if that is omitted. */
  readonly sentAt?: number | null;
  readonly action: string;
  readonly data: JsonObject;
  readonly claims?: JsonObject;
  readonly stepKind: 'accepted' | 'rejected' | 'unhandled';
  readonly rejectReason?: string;
  /** The state after the step. A configuration's has each instance's under its name, and a list for a group. */
  readonly state: JsonObject;
  readonly intents: readonly WitnessIntent[];
  /** A completion or timer action that nothing asked for. */
  readonly unsolicited?: true;
  /** The same for a person, with values as a program writes them. */
  readonly text: { readonly offer: string; readonly changes: readonly string[]; readonly intents: readonly string[] };
}

export interface Witness {
  /** The state before the first of `steps`. */
  readonly initial: JsonObject;
  readonly initialText: string;
  /** How many earlier steps are left out of a witness too long to hold. */
  readonly omitted?: number;
  readonly steps: readonly WitnessStep[];
  /** Where a liveness loop starts in `steps`. It is `steps.length` when the run pauses for ever. */
  readonly loop?: number;
  /** What happens to the last step's effect, attempt by attempt. */
  readonly delivery?: readonly string[];
}

/** A diagnostic that does not yet know its file. */
export interface Problem {
  readonly code: Code;
  readonly span: Span;
  readonly message: string;
  /** The property, action, effect or name that it is about. */
  readonly subject?: string;
  readonly hint?: string;
  readonly machine?: string;
  readonly witness?: Witness;
}

/** Lines and columns count from 1, columns in code points. The end is exclusive. */
export interface Diagnostic extends Omit<Problem, 'span'> {
  readonly subject: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

export interface Checked {
  /** `module.Machine`, `module.configuration-name` or `module.policy-name` */
  readonly name: string;
  /**
   * A policy's `states` are those of the scope's monitors together, its `transitions` the proposals that are not denied
   * in them, and `validated` all that were put to Cedar and poly-ref.
   */
  readonly kind: 'machine' | 'configuration' | 'policy';
  readonly file: string;
  readonly states: number;
  readonly transitions: number;
  /** The offered steps on which the lowered module and poly-ref were compared. */
  readonly validated: number;
  /** Only of a policy: how many different proposals the reachable steps emit. */
  readonly proposals?: number;
  /** False when a limit or an interrupt stopped the check, or it was sampled. */
  readonly complete: boolean;
  /** A `reachable` property that holds has the shortest path as its witness. */
  readonly properties: readonly {
    readonly name: string;
    readonly status: PropertyStatus;
    readonly witness?: Witness;
  }[];
  readonly restsOn: readonly Reliance[];
  /** Only after `--sample`, when `states` and `transitions` count those that the runs met. */
  readonly sample?: { readonly runs: number; readonly steps: number; readonly seed: number };
}

/** What a proof does not cover, or takes for granted of the outside world. */
export interface Reliance {
  /** docs/check.md says what each means. More may be added. */
  readonly kind: 'domain' | 'quantity' | 'fairness' | 'arrival' | 'module';
  /** `Action.parameter`, or else the quantity, the actions or the machine. */
  readonly subject: string;
  readonly message: string;
}

export type PropertyStatus = 'holds' | 'broken' | 'vacuous' | 'unknown';

/** Something that the verdict takes on trust. */
export interface Assumption {
  readonly code: 'K17' | 'K18';
  readonly machine: string;
  readonly file: string;
  readonly subject: string;
  readonly message: string;
}

export interface CheckResult {
  readonly verdict: Verdict;
  readonly diagnostics: readonly Diagnostic[];
  readonly checked: readonly Checked[];
  readonly assumptions: readonly Assumption[];
  /** The constants that `--set` changed, as they were given. Absent when there are none. */
  readonly set?: Readonly<Record<string, string>>;
}
