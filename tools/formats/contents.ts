// What a store holds, as the library reads it. It is recorded beside the store, and read again by each later release.
import type { Runtime } from '@poly-lang/api';

/** A later release may say the same in other words. */
const WORDING = ['message', 'text'];

const withoutWording = (json: unknown): unknown =>
  JSON.parse(JSON.stringify(json, (key, value) => (WORDING.includes(key) ? undefined : value)));

export async function contentsOf(rt: Runtime, bodyIds: readonly string[]): Promise<object> {
  const { instances } = await rt.list();
  const views = [];
  for (const { id } of instances) views.push(await rt.get(id));
  const bodies = [];
  for (const id of bodyIds) {
    const body = await rt.read(id);
    bodies.push(body ? { ...body, bytes: Buffer.from(body.bytes).toString('hex') } : null);
  }
  // Each hash covers its event and those before it.
  const heads = [];
  for (const { id } of instances) heads.push((await rt.ledger(id, { limit: 1000 })).at(-1)?.hash);
  const { now: _now, aheadMs: _ahead, ...status } = await rt.status();
  const [inbox, adjudications, verdicts] = [await rt.inbox(), await rt.adjudications(), await rt.verdicts()];
  return { heads, ...(withoutWording({ instances: views, bodies, status, inbox, adjudications, verdicts }) as object) };
}
