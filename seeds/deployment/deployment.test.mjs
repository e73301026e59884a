// Run with `node --test`. It needs no key, certificate or network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadForTest } from '@poly-lang/poly/testing';

async function onCanary(t) {
  const rt = await loadForTest(new URL('.', import.meta.url));
  t.after(() => rt.close());
  rt.script('deploy.canary', 'ok');
  rt.script('deploy.rollback', 'ok');
  const { id } = await rt.create('deployments.Release');
  for (const action of ['TestsPass', 'SignOff', 'Deploy']) await rt.dispatch(id, action);
  await rt.settle();
  return { rt, id, sent: () => rt.requests().map(({ kind }) => kind) };
}

test('a canary that nobody promotes is rolled back after an hour, across a restart', async (t) => {
  const { rt, id, sent } = await onCanary(t);
  await rt.advance('59m');
  await rt.restart();
  assert.deepEqual(sent(), ['deploy.canary']);

  await rt.advance('1m');
  assert.deepEqual(sent(), ['deploy.canary', 'deploy.rollback']);
  assert.equal((await rt.get(id)).state.phase, 'Stopped');
});

test('a rollout that fails is rolled back', async (t) => {
  const { rt, id, sent } = await onCanary(t);
  rt.script('deploy.rollout', 'refused');
  for (const action of ['Healthy', 'Healthy', 'Promote']) await rt.dispatch(id, action);
  await rt.settle();
  assert.deepEqual(sent(), ['deploy.canary', 'deploy.rollout', 'deploy.rollback']);
  assert.equal((await rt.get(id)).state.serving, false);
});
