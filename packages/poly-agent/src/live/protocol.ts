// What passes between the graph and the thread that searches.
import type { CheckLimits } from '@poly-lang/api/checking';
import type { MachineResult, Progress } from '@poly-lang/check';
import type { Program } from './program.ts';

export interface Settings {
  readonly limits: CheckLimits;
  readonly set: ReadonlyMap<string, string>;
}

/** With no `program`, it cancels the search of that number. */
export type Order = { readonly id: number; readonly program?: Program; readonly name?: string };

export type Report = { readonly id: number } & (
  | { readonly kind: 'progress'; readonly progress: Progress }
  | { readonly kind: 'result'; readonly result: MachineResult }
  | { readonly kind: 'failure'; readonly cause: string }
);
