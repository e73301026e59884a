export const MINERS = ['rule-miner', 'flow-miner'] as const;

export type MinerName = (typeof MINERS)[number];

/** Poly starts these and nothing else. */
export type ToolName = 'drafter' | MinerName;

export interface PinnedFile {
  readonly path: string;
  readonly sha256: string;
}

export interface Interpreter extends PinnedFile {
  /** From the script's `#!` line. They go before the script. */
  readonly argv: readonly string[];
}

/** How a tool is run, whichever file it is. */
export interface Terms {
  /** What follows the program's name. */
  readonly argv: readonly string[];
  /** The variables that are passed on, where they are set. */
  readonly variables: readonly string[];
  readonly setVariables: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  /** For each of the two streams. */
  readonly outputBytesMax: number;
}

export interface Tool extends Terms {
  readonly name: ToolName;
  readonly program: PinnedFile;
  /** A native program has none. */
  readonly interpreter: Interpreter | 'this-node' | null;
  /** A sentence on what to do about each kind of failure, which differs between the user's tool and Poly's own. */
  readonly advice: Readonly<Record<'pin' | 'timeout' | 'output' | 'failed', string>>;
}

/** Only `completed` is an answer. */
export type Ending =
  | 'completed'
  | 'pin-mismatch'
  | 'not-started'
  | 'failed'
  | 'killed'
  | 'timed-out'
  | 'output-capped'
  | 'output-left-open'
  | 'interrupted';

/** The keys are public. No variable's value and no input is in it. */
export interface LaunchRecord {
  readonly tool: ToolName;
  readonly sha256: string;
  /** Null for a native program, and for a miner, which the running Node runs. */
  readonly interpreterSha256: string | null;
  readonly argv: readonly string[];
  readonly variables: readonly string[];
  readonly durationMs: number;
  readonly ended: Ending;
  readonly exitCode: number | null;
  readonly signal: string | null;
}
