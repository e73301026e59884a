// The limits of one check. Long work reports its progress here, and is stopped from here.
import { showDuration, showNumber } from '@poly-lang/core';

export interface Limits {
  readonly maxStates: number;
  readonly maxMemoryBytes: number;
  readonly timeoutMs: number;
}

/** What the check needs of the outside world. */
export interface Host {
  /** Since the whole check began. */
  elapsedMs(): number;
  /** Lets pending events run, such as Ctrl-C. */
  breathe(): Promise<void>;
  interrupted(): boolean;
}

/** Ends a check early. The message says why, and completes "stopped …". */
export class Stopped extends Error {
  readonly hint: string;
  constructor(message: string, hint: string) {
    super(message);
    this.hint = hint;
  }
}

export const tooLarge = (): Stopped =>
  new Stopped('because its tables could grow no larger', 'make the `check` domains smaller.');

const SHRINK = 'or make the `check` domains smaller.';

export function reasonToStop({ timeoutMs }: Limits, host: Host): Stopped | null {
  if (host.interrupted()) return new Stopped('by an interrupt', 'run it again, and let it finish.');
  if (host.elapsedMs() <= timeoutMs) return null;
  return new Stopped(`at the time limit of ${showDuration(timeoutMs)}`, `raise \`--timeout\`, ${SHRINK}`);
}

/** A few milliseconds of work, where 1 is about the cost of evaluating one expression. */
export const WORK_PER_BREATH = 1_000_000;

type Table = Int32Array | Uint8Array | Float64Array;

export class Budget {
  readonly limits: Limits;
  private readonly host: Host;
  private readonly onBreath: () => void;
  private bytes = 0;
  private work = 0;

  constructor(limits: Limits, host: Host, onBreath: () => void = () => {}) {
    this.limits = limits;
    this.host = host;
    this.onBreath = onBreath;
  }

  /** Memory is counted rather than measured, so that a check stops at the same state on every run. */
  reserve(bytes: number): void {
    const { maxMemoryBytes } = this.limits;
    if (this.bytes + bytes > maxMemoryBytes) {
      const limit =
        maxMemoryBytes < 2 ** 20
          ? `${showNumber(maxMemoryBytes)} bytes`
          : `${showNumber(Math.round(maxMemoryBytes / 2 ** 20))} MiB`;
      throw new Stopped(`at the memory limit of ${limit}`, `raise \`--max-memory\`, ${SHRINK}`);
    }
    this.bytes += bytes;
  }

  allocate<Kind extends Table>(kind: { new (length: number): Kind; BYTES_PER_ELEMENT: number }, length: number): Kind {
    this.reserve(length * kind.BYTES_PER_ELEMENT);
    try {
      // Indexes are 32-bit integers.
      if (length >= 2 ** 31) throw new RangeError();
      return new kind(length);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw tooLarge();
    }
  }

  release(...tables: readonly Table[]): void {
    for (const table of tables) this.bytes -= table.byteLength;
  }

  grown(table: Int32Array, length: number): Int32Array {
    const larger = this.allocate(Int32Array, length);
    larger.set(table);
    this.release(table);
    return larger;
  }

  stateLimit(): Stopped {
    return new Stopped(
      `at the limit of ${showNumber(this.limits.maxStates)} states`,
      `raise \`--max-states\`, ${SHRINK}`,
    );
  }

  /** Adds up work, and says when it is time to `breathe`. */
  due(work: number): boolean {
    this.work += work;
    return this.work >= WORK_PER_BREATH;
  }

  async breathe(): Promise<void> {
    this.work = 0;
    this.onBreath();
    await this.host.breathe();
    const stop = reasonToStop(this.limits, this.host);
    if (stop) throw stop;
  }
}
