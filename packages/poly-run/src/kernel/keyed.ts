// What a call that names its instance by key takes and gives. The library publishes these types.
import type { StepResult } from '../store/rows.ts';

/** Names the instance that was created with this key. */
export interface KeyAddress<Machine extends string = string> {
  readonly machine: Machine;
  readonly key: string;
  /** For a dispatch: if the key has no instance, make one in the step's own transaction. */
  readonly create?: boolean;
}

export interface KeyedStep extends StepResult {
  readonly id: string;
  /** Whether this call made the instance. */
  readonly created: boolean;
}
