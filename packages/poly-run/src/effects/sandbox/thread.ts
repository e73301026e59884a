// The entry of a handler's thread, bundled as dist/handler-thread.js. It runs one attempt at a time.
import { parentPort } from 'node:worker_threads';
import { loadEngine, QUICKJS_MEMORY_BYTES } from '@poly-lang/pins/engine';
import { createGuest, type Guest } from './guest.ts';
import { type Order, stopped, type Turn } from './protocol.ts';

const say = (message: Turn | 'ready'): void => parentPort?.postMessage(message);

const engine = await loadEngine('quickjs');

// The memory cannot grow, and that is the limit. QuickJS would report it by an error that a handler can catch.
engine.getWasmMemory().grow = (): never => {
  say(stopped(`needed over ${QUICKJS_MEMORY_BYTES / 2 ** 20} MiB of memory`));
  return process.exit();
};

let guest: Guest = createGuest(engine);

function takeTurn(order: Order): Turn {
  const startedMs = performance.now();
  try {
    return { ...guest.obey(order), busyMs: performance.now() - startedMs };
  } catch (error) {
    return stopped(error instanceof RangeError ? 'overflowed its stack' : 'broke its engine');
  }
}

parentPort?.on('message', (order: Order | 'reset') => {
  if (order !== 'reset') return say(takeTurn(order));
  guest.dispose();
  guest = createGuest(engine);
  say('ready');
});
say('ready');
