// A process that signs a grant, asks for three payments and approves one, and is killed at one boundary on the way.
import { appendFileSync } from 'node:fs';
import { readInbox } from '@poly-lang/run/gate';
import { loadSigner } from '../../packages/poly-api/src/admission/signer.ts';
import { connect } from '../../packages/poly-api/src/running/connect.ts';
import { signFor } from './sign.ts';

const { dir, store, anchor, log, crashAt, times } = JSON.parse(process.argv[2]);
const HOST = { kind: 'host', name: 'host' };

let left = times;
function onBoundary(boundary) {
  if (boundary === crashAt && --left === 0) process.kill(process.pid, 'SIGKILL');
}

const { kernel, hostHandlers } = await connect(dir, { dev: true, store, anchor, onBoundary });
const signer = await loadSigner(dir, { dev: true });
const file = async (type, body) =>
  kernel.file(await signFor(kernel.context, signer, type, (now) => ({ ...body, expiresAt: now + 3_600_000 })));

hostHandlers.set('bank.pay', ({ amount, rail }, { key }) => {
  if (rail === 'Wire') throw Object.assign(new Error('no wires'), { name: 'Refused' });
  appendFileSync(log, `${key} ${amount}\n`);
});

await file('grant', { credential: 'bank', scopes: ['refund'] });
const to = await kernel.put(HOST, 'an account', { source: 'crm' });
const { id } = await kernel.create(HOST, { machine: 'desk.Desk' });
for (const [amount, rail] of [
  [1, 'Card'],
  [10, 'Wire'],
  [100, 'Card'],
])
  await kernel.dispatch(HOST, { id, action: 'Ask', data: { amount, rail, to, note: null, reader: 'ann' } });
setInterval(async () => {
  for (const { intent, payload, reason } of await readInbox(kernel.context.database.reader))
    await file('approval', { answer: 'approve', intent, payload, reason }).catch(() => {});
}, 50);
