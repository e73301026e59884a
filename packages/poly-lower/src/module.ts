// What a lowered module exports. The search and the runtime both run `step`; the probes are for the search.
import type { MachineDescription, Place, Shape } from '@poly-lang/core';

/** `step` returns one of these, or else the position of its reason in `reasons`. */
export const ACCEPTED = -1;
export const UNHANDLED = -2;

/** Every module's first reasons. */
export const RUNTIME_REASONS = ['terminal', 'outside-check-domain', 'claims-unverified', 'content-missing'] as const;
export const [TERMINAL, OUTSIDE_DOMAIN, CLAIMS_UNVERIFIED, CONTENT_MISSING] = RUNTIME_REASONS.keys();

/** What only the caller can know of an offer, as bits of `facts`. */
export const LACKS_CLAIMS = 1;
export const LACKS_CONTENT = 2;

export interface TimerForm {
  readonly name: string;
  readonly index: Shape | null;
}

/** In the log an intent is its form's position, then the target of a send, its arguments, and a timer's index and computed delay. */
export type IntentForm =
  | { readonly kind: 'emit'; readonly effect: number }
  | { readonly kind: 'send'; readonly action: string; readonly params: readonly Place[] }
  /** `delayMs` is null where the step works it out. */
  | { readonly kind: 'after'; readonly delayMs: number | null; readonly action: number; readonly timer: TimerForm }
  | { readonly kind: 'cancel'; readonly timer: TimerForm };

/** What an accepted step did, in text order. The caller owns it, so a step allocates nothing. */
export interface StepLog {
  readonly slots: Int32Array;
  readonly values: Float64Array;
  writeCount: number;
  readonly intents: Float64Array;
  intentsLength: number;
}

export interface MachineModule {
  readonly description: MachineDescription;
  /** The program's string constants, which are the first strings interned. */
  readonly strings: readonly string[];
  readonly reasons: readonly string[];
  /** The first are the effects, in order. */
  readonly intentForms: readonly IntentForm[];
  readonly capacity: { readonly writes: number; readonly intents: number };
  init(state: Float64Array): void;
  /** The action's parameters start at `data[at]`, and its claims follow them. */
  step(state: Float64Array, action: number, data: Float64Array, at: number, facts: number, log: StepLog): number;
  probeState(state: Float64Array, truths: Uint8Array): void;
  probeStep(
    pre: Float64Array,
    post: Float64Array,
    action: number,
    data: Float64Array,
    at: number,
    outcome: number,
    log: StepLog,
    truths: Uint8Array,
  ): void;
}

export function newLog({ capacity }: MachineModule): StepLog {
  return {
    slots: new Int32Array(capacity.writes),
    values: new Float64Array(capacity.writes),
    writeCount: 0,
    intents: new Float64Array(capacity.intents),
    intentsLength: 0,
  };
}

export function applyWrites(log: StepLog, state: Float64Array): void {
  for (let write = 0; write < log.writeCount; write++) state[log.slots[write]] = log.values[write];
}

/** Only a declaration starts a line so: a program's text is in string literals, which hold no line break. */
const EXPORTED = /^export (?=(?:const|function) (\w+))/gm;

/**
 * Evaluates the text that was lowered, for the search and the runtime alike. It imports nothing, so it can run as a strict
 * function that returns its exports. Starting Node's loader of modules is a tenth of a small check, and it frees none.
 */
export async function loadModule(source: string): Promise<MachineModule> {
  const names = Array.from(source.matchAll(EXPORTED), ([, name]) => name);
  try {
    return new Function(`'use strict';${source.replace(EXPORTED, '')}\nreturn Object.freeze({ ${names.join()} });`)();
  } catch (error) {
    if (!(error instanceof EvalError)) throw error;
    // The host program runs under `--disallow-code-generation-from-strings`.
    return import(/* @vite-ignore */ `data:text/javascript;base64,${btoa(source)}`);
  }
}
