// A process that runs the shop, and says on its output each step that was acknowledged.
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../packages/poly-api/src/running/connect.ts';

const { dir, store, anchor, name, orders, callers = 1, crashAt } = JSON.parse(process.argv[2]);
const HOST = { kind: 'host', name: 'host' };
const say = (line) => writeSync(1, `${JSON.stringify(line)}\n`);

function onBoundary(boundary) {
  if (boundary === crashAt) process.kill(process.pid, 'SIGKILL');
}

const { kernel, close } = await connect(dir, { dev: true, store, anchor, onBoundary });
process.on('SIGTERM', () => close().then(() => process.exit(0)));
setInterval(() => {}, 1000);

/** As a careful caller does, it repeats a call until the store answers. */
async function insist(call) {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (error.code === 'closed') return new Promise(() => {});
      if (error.code !== 'unavailable') throw error;
      say({ failed: error.message });
      await sleep(50);
    }
  }
}

const { id: clerk } = await insist(() => kernel.create(HOST, { machine: 'shop.Clerk', key: 'clerk' }));
await insist(() => kernel.put(HOST, 'a receipt', {}));
say({ ready: true });
if (orders.waitForInput) await new Promise((resume) => process.stdin.once('data', resume));

let next = 0;
async function call() {
  for (let at = next++; at < orders.count; at = next++) {
    const [actionId, number] = [`${name}/${at}`, orders.first + at];
    const { id } = await insist(() => kernel.create(HOST, { machine: 'shop.Case', key: actionId }));
    const data = { order: `${orders.prefix}${number}`, byWire: number % 3 === 2, clerk };
    const { seq } = await insist(() => kernel.dispatch(HOST, { id, action: 'Ask', data, actionId }));
    say({ id, seq, actionId });
  }
}
await Promise.all(Array.from({ length: callers }, call));
say({ done: true });
