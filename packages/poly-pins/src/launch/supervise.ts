// Feeds a running child, collects what it writes, and says how it ended.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Writable } from 'node:stream';
import type { Ending, Terms } from './tool.ts';

const STDERR_KEPT_BYTES = 4096;
/** How long output may stay open after the child has gone, for a pipeline behind it to drain. */
const DRAIN_MS = 2000;

export type Input = Iterable<Uint8Array | string>;

export interface Run {
  readonly ended: Ending;
  readonly stdout: Buffer;
  /** Only its end. */
  readonly stderr: Buffer;
  /** Which stream passed the cap, or why nothing started. */
  readonly detail: string;
}

/** A child may answer without reading all of its input. */
async function feed(stdin: Writable, input: Input): Promise<void> {
  stdin.on('error', () => {});
  for (const piece of input) {
    if (await new Promise((written) => stdin.write(piece, written))) return;
  }
  stdin.end();
}

/** Settles as soon as the outcome is known. Ending the processes is for the caller. */
export function supervise(
  child: ChildProcessWithoutNullStreams,
  { timeoutMs, outputBytesMax }: Terms,
  input: Input,
  signal: AbortSignal | undefined,
): Promise<Run> {
  const pieces: Buffer[] = [];
  let stderr = Buffer.alloc(0);
  const timers: NodeJS.Timeout[] = [];
  let interrupt = (): void => {};
  const run = new Promise<Run>((resolve, reject) => {
    const end = (ended: Ending, detail = ''): void => resolve({ ended, detail, stdout: Buffer.concat(pieces), stderr });
    interrupt = () => end('interrupted');
    signal?.addEventListener('abort', interrupt);
    timers.push(setTimeout(() => end('timed-out'), timeoutMs));

    function collect(stream: 'stdout' | 'stderr', name: string, keep: (piece: Buffer) => void): void {
      let bytes = 0;
      child[stream].on('data', (piece: Buffer) => {
        bytes += piece.length;
        if (bytes <= outputBytesMax) keep(piece);
        else {
          child[stream].destroy();
          end('output-capped', name);
        }
      });
    }
    collect('stdout', 'standard output', (piece) => pieces.push(piece));
    collect('stderr', 'standard error', (piece) => {
      stderr = Buffer.concat([stderr, piece]).subarray(-STDERR_KEPT_BYTES);
    });

    function judge(): void {
      if (child.exitCode !== 0) end(child.signalCode ? 'killed' : 'failed');
      else end(child.stdout.readableEnded ? 'completed' : 'output-left-open');
    }
    // Deferred, so that output that is already waiting is read first however busy this process has been.
    child.on('exit', () => timers.push(setTimeout(() => setImmediate(judge), DRAIN_MS)));
    child.on('close', judge);
    feed(child.stdin, input).catch(reject);
  });
  return run.finally(() => {
    signal?.removeEventListener('abort', interrupt);
    child.removeAllListeners('exit').removeAllListeners('close');
    for (const timer of timers) clearTimeout(timer);
  });
}
