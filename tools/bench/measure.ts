import { attempt, type Outcome, type RunOptions } from '../programs.ts';

export type Command = readonly [program: string, ...args: string[]];

export interface Measurement {
  readonly ours: string;
  readonly peer: string;
  readonly figure: number;
}

export interface Row {
  readonly name: string;
  readonly unit: string;
  /** Null for a figure that is only reported. */
  readonly goal: number | null;
  /** Whether the figure must be at least the goal. Otherwise it must be at most that. */
  readonly isFloor?: true;
  readonly measure: () => Measurement | Promise<Measurement>;
}

export const POLY = 'dist/poly.cjs';
export const poly = (...args: string[]): Command => [process.execPath, POLY, ...args];
export const BARE_NODE: Command = [process.execPath, '-e', '0'];

export const seconds = (time: number): string => (time < 1 ? `${(time * 1000).toFixed(0)} ms` : `${time.toFixed(2)} s`);

/** Extra certificates make every Node start slowly, which would flatter any ratio to `node -e 0`. */
export const PLAIN_NODE = { NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined };

export function execute([program, ...args]: Command, options: RunOptions = {}): Outcome {
  const outcome = attempt(program, args, { ...options, env: PLAIN_NODE });
  if (outcome.ok) return outcome;
  throw new Error(`\`${[program, ...args].join(' ').slice(0, 200)}\` failed:\n${outcome.stderr || outcome.stdout}`);
}

export const median = (figures: readonly number[]): number =>
  figures.toSorted((a, b) => a - b)[Math.floor(figures.length / 2)];

/** The median seconds of each job. They take turns, so that a busy spell falls on all alike. */
export function race(rounds: number, jobs: readonly (() => unknown)[]): number[] {
  const times = jobs.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, job] of jobs.entries()) {
      const start = performance.now();
      job();
      times[at].push((performance.now() - start) / 1000);
    }
  }
  return times.map(median);
}

const REPORT_PEAK = 'process.on("exit", () => process.stderr.write(String(process.resourceUsage().maxRSS)))';

/** Runs a Node program, and gives its output and the peak resident memory of all its threads together. */
export function withPeakMemory(args: readonly string[]): { stdout: string; peakBytes: number } {
  const { stdout, stderr } = execute([process.execPath, '--import', `data:text/javascript,${REPORT_PEAK}`, ...args]);
  return { stdout, peakBytes: Number(stderr) * 1024 };
}
