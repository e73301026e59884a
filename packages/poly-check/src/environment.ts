import type { Problem } from '@poly-lang/core';
import type { Input } from './check-sources.ts';
import type { StandardLibrary } from './properties/retries.ts';
import type { Host, Limits } from './search/budget.ts';
import type { Threads } from './validation/pool.ts';

export interface Progress {
  /** `module.Machine` or `module.configuration-name` */
  readonly machine: string;
  readonly states: number;
  readonly transitions: number;
  /** States found and not yet explored. Once it is 0, the properties of whole runs are being judged. */
  readonly waiting: number;
}

export interface Environment {
  readonly limits: Limits;
  readonly host: Host;
  readonly threads: Threads;
  readonly library: StandardLibrary;
  /** Random runs, in place of the whole search. */
  readonly sample?: { readonly runs: number; readonly seed: number };
  /** Loads what checks policies, and gives each its analysis. Without it a policy is refused. */
  readonly pairPolicies?: (inputs: readonly Input[]) => Promise<readonly Input[]>;
  /** Loads the hints for a refused file's problems. Without it they have only the parser's own. */
  readonly withHints?: (text: string, problems: readonly Problem[]) => Promise<readonly Problem[]>;
  readonly onProgress: (progress: Progress) => void;
}
