export interface CheckProgress {
  /** `module.Machine` */
  readonly machine: string;
  readonly states: number;
  readonly transitions: number;
  /** States found and not yet explored. */
  readonly waiting: number;
}

/** A limit or the signal ends a check with PL3903 and what was found so far. */
export interface CheckOptions {
  /** For each machine. Default: no limit. */
  readonly maxStates?: number;
  /** For the tables of one machine's search. Default: half of what this computer has. */
  readonly maxMemoryBytes?: number;
  /** For the whole call. Default: no limit. */
  readonly timeoutMs?: number;
  /** For a large search. Default: one for each core, up to 4. Results do not depend on it. */
  readonly threads?: number;
  /** Other values for constants, each a number, a bool, or text as a program would write the value. */
  readonly set?: Readonly<Record<string, string | number | boolean>>;
  /** Take this many random runs in place of the whole search. The verdict is then never `CLEAN`. */
  readonly sample?: number;
  /** Which random runs. Default: 1. */
  readonly seed?: number;
  readonly signal?: AbortSignal;
  /** Called about ten times a second during a long check. */
  readonly onProgress?: (progress: CheckProgress) => void;
}
