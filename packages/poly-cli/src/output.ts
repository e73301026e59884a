// Standard output. Opening Node's stream on a pipe loads its network code, which is a twentieth of a small check.
import { fstatSync, writeSync } from 'node:fs';

const [STDOUT, STDERR] = [1, 2];

function mayBeTerminal(descriptor: number): boolean {
  try {
    return process.platform === 'win32' || fstatSync(descriptor).isCharacterDevice();
  } catch {
    return true;
  }
}

export const isTerminal = (stream: 'stdout' | 'stderr'): boolean =>
  mayBeTerminal(stream === 'stdout' ? STDOUT : STDERR) && process[stream].isTTY === true && process.env.TERM !== 'dumb';

/** Only where nothing has used the stream, whose own queue would otherwise be overtaken. Gives what is left to write. */
export function writeDirectly(text: string): Uint8Array {
  const bytes = Buffer.from(text);
  try {
    return mayBeTerminal(STDOUT) ? bytes : bytes.subarray(writeSync(STDOUT, bytes));
  } catch {
    // The stream meets the same fault, and waits or reports it.
    return bytes;
  }
}
