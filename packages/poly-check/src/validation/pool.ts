// Shares out the validation of explored states. A batch goes to a thread that has room for it, and otherwise the search's
// own thread validates it before going on, so validation never falls far behind.
import type { Store } from '../search/store.ts';
import type { ValidationJob, Validator } from './validator.ts';

/** A validator on another thread. */
export interface RemoteValidator {
  isReady(): boolean;
  /** As `Validator.firstInvalid`. Rejects if the thread has failed. */
  firstInvalid(words: Int32Array): Promise<number>;
  stop(): void;
}

export interface Threads {
  /** Besides the search's own. */
  readonly count: number;
  start(job: ValidationJob): RemoteValidator;
}

/** Starting a thread takes about as long as this many batches. */
const BATCHES_BEFORE_THREADS = 8;
const BATCHES_PER_THREAD = 4;

export class ValidationPool {
  /** How many states, from the first, have been handed in. */
  submitted = 0;
  /** The lowest on which the two differ, whichever thread finished first. */
  firstInvalid = Number.POSITIVE_INFINITY;
  private readonly validator: Validator;
  private readonly store: Store;
  private readonly startThreads: () => RemoteValidator[];
  private remotes: { readonly remote: RemoteValidator; readonly pending: Set<Promise<void>> }[] = [];
  private batches = 0;

  constructor(validator: Validator, store: Store, job: ValidationJob, threads: Threads) {
    this.validator = validator;
    this.store = store;
    this.startThreads = () => Array.from({ length: threads.count }, () => threads.start(job));
  }

  /** False once a difference is known. */
  submit(from: number, to: number): boolean {
    if (++this.batches === BATCHES_BEFORE_THREADS)
      this.remotes = this.startThreads().map((remote) => ({ remote, pending: new Set() }));
    const { words, width } = this.store;
    const batch = words.slice(from * width, to * width);
    const record = (invalid: number): void => {
      if (invalid >= 0) this.firstInvalid = Math.min(this.firstInvalid, from + invalid);
    };
    const [idlest] = this.remotes
      .filter(({ remote }) => remote.isReady())
      .sort((a, b) => a.pending.size - b.pending.size);
    if (idlest && idlest.pending.size < BATCHES_PER_THREAD) {
      const done: Promise<void> = idlest.remote
        .firstInvalid(batch)
        .catch(() => this.validator.firstInvalid(batch))
        .then((invalid) => {
          record(invalid);
          idlest.pending.delete(done);
        });
      idlest.pending.add(done);
    } else {
      record(this.validator.firstInvalid(batch));
    }
    this.submitted = to;
    return this.firstInvalid === Number.POSITIVE_INFINITY;
  }

  async finish(): Promise<void> {
    await Promise.all(this.remotes.flatMap(({ pending }) => [...pending]));
    for (const { remote } of this.remotes) remote.stop();
  }
}
