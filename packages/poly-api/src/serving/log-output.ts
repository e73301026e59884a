import { type Log, type LogEntry, logLine, stamped } from '@poly-lang/serve';

const UNWRITTEN_BYTES_MAX = 2 ** 20;

export interface LogOutput {
  readonly log: Log;
  /** Writes this first, and then what was logged before it. */
  open(first: LogEntry): void;
}

/** A reader that falls behind costs lines, and neither memory nor steps. The ledger is the record. */
export function logTo(stream: Pick<NodeJS.WriteStream, 'write' | 'writableLength'>): LogOutput {
  let early: LogEntry[] | undefined = [];
  let dropped = 0;
  const write = (entry: LogEntry): boolean => stream.write(`${logLine(stamped(entry))}\n`);
  function log(entry: LogEntry): void {
    if (early) early.push(entry);
    else if (stream.writableLength > UNWRITTEN_BYTES_MAX) dropped++;
    else {
      if (dropped > 0) write({ level: 'warn', event: 'lines-dropped', count: dropped });
      dropped = 0;
      write(entry);
    }
  }
  return {
    log,
    open(first) {
      const entries = [first, ...(early ?? [])];
      early = undefined;
      entries.forEach(log);
    },
  };
}
