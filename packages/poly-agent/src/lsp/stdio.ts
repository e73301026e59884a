// The protocol's framing on standard input and output. The library's own is in its `node` entry, which can also open
// sockets and start processes, as this package may not.
import { randomUUID } from 'node:crypto';
import {
  AbstractMessageReader,
  AbstractMessageWriter,
  type Connection,
  createConnection,
  createProtocolConnection,
  type DataCallback,
  type Disposable,
  ErrorCodes,
  type Message,
  RAL,
} from 'vscode-languageserver';
import { inTurn } from './lifecycle.ts';

const [HEADER_BYTES_MAX, BODY_BYTES_MAX] = [2 ** 13, 2 ** 28];

function send(message: object): void {
  const body = JSON.stringify(message);
  process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

class Writer extends AbstractMessageWriter {
  async write(message: Message): Promise<void> {
    send(message);
  }
  end(): void {}
}

function deliver(body: Buffer, onMessage: DataCallback): void {
  const refuse = (code: number, message: string): void => send({ jsonrpc: '2.0', id: null, error: { code, message } });
  let message: unknown;
  try {
    message = JSON.parse(body.toString());
  } catch {
    refuse(ErrorCodes.ParseError, 'The message is not JSON.');
    return;
  }
  if (typeof message === 'object' && message !== null) onMessage(message as Message);
  else refuse(ErrorCodes.InvalidRequest, 'The message is not a JSON object.');
}

class Reader extends AbstractMessageReader {
  private readonly onGarbled: () => void;
  constructor(onGarbled: () => void) {
    super();
    this.onGarbled = onGarbled;
  }

  listen(callback: DataCallback): Disposable {
    const onMessage = inTurn(callback, send);
    let chunks: Buffer[] = [];
    let [heldBytes, neededBytes] = [0, 1];
    const onData = (chunk: Buffer): void => {
      chunks.push(chunk);
      heldBytes += chunk.length;
      while (heldBytes >= neededBytes) {
        const held = chunks.length > 1 ? Buffer.concat(chunks) : chunks[0];
        const start = held.subarray(0, HEADER_BYTES_MAX).indexOf('\r\n\r\n') + 4;
        const length = Number(/^content-length: *(\d+) *\r$/im.exec(held.toString('latin1', 0, start))?.[1]);
        chunks = [held];
        if (start < 4 && heldBytes < HEADER_BYTES_MAX) return;
        if (!(length <= BODY_BYTES_MAX)) {
          this.onGarbled();
          return;
        }
        neededBytes = start + length;
        if (heldBytes < neededBytes) return;
        [chunks, heldBytes, neededBytes] = [[held.subarray(neededBytes)], heldBytes - neededBytes, 1];
        deliver(held.subarray(start, start + length), onMessage);
      }
    };
    process.stdin.on('data', onData);
    return { dispose: () => process.stdin.destroy() };
  }
}

const clearing = <Handle>(handle: Handle, clear: (handle: Handle) => void): Disposable => ({
  dispose: () => clear(handle),
});

/** The rest of the library's runtime serves only its own readers and writers. */
const RUNTIME: Pick<RAL, 'crypto' | 'console' | 'timer'> = {
  crypto: { randomUUID },
  console: new console.Console(process.stderr),
  timer: {
    setTimeout: (callback, ms, ...args) => clearing(setTimeout(callback, ms, ...args), clearTimeout),
    setInterval: (callback, ms, ...args) => clearing(setInterval(callback, ms, ...args), clearInterval),
    setImmediate: (callback, ...args) => clearing(setImmediate(callback, ...args), clearImmediate),
  },
};

/** Messages that came before the end of the input are still in the library's queue. */
const LAST_MESSAGES_MS = 250;

/** `onEnd` is given the exit code that the protocol asks for, or null if the input is not the protocol at all. */
export function connectStdio(onEnd: (exitCode: number | null) => void): Connection {
  RAL.install(RUNTIME as RAL);
  const watchDog = { shutdownReceived: false, initialize() {}, exit: onEnd };
  const leave = (): void => onEnd(watchDog.shutdownReceived ? 0 : 1);
  process.stdin.once('end', () => setTimeout(leave, LAST_MESSAGES_MS));
  process.stdout.once('error', leave);
  const reader = new Reader(() => onEnd(null));
  return createConnection((logger) => createProtocolConnection(reader, new Writer(), logger), watchDog);
}
