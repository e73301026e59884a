import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { admit, load, verifyLedger } from '@poly-lang/api';
import { seal, signRecord, unseal } from '@poly-lang/trust';
import { expect, it, vi } from 'vitest';
import { keyPath } from '../../packages/poly-api/src/admission/key-files.ts';
import { addKey } from '../../packages/poly-api/src/admission/keys.ts';
import { loadSigner } from '../../packages/poly-api/src/admission/signer.ts';
import { edit, PASSPHRASE, startAsAlice, withOwnConfiguration } from '../admission/projects.ts';
import { folderWith } from '../cli.ts';
import { admittedBilling, serveBilling, standIn } from '../run/billing.ts';
import { eventually } from '../run/shop.ts';
import { onBothStores } from '../run/stores.ts';
import { call } from '../serve/client.ts';
import { billingWith, commandsIn, isRefund, isRefused, refundOf, startWorker, succeeds } from './night.ts';

withOwnConfiguration();

const reason = 'I asked the payment API';

onBothStores('keys', ({ newStore }) => {
  it('recovers from a stolen key: history stays good, what is unused is void, and the rest is listed', async () => {
    const [payments, store, safe] = [await standIn(), newStore(), join(folderWith({}), 'recovery.key')];
    const dir = await admittedBilling(payments, billingWith());
    const [poly, anchor] = [commandsIn(dir), join(dir, '.anchor')];
    vi.stubEnv('POLY_PASSPHRASE', PASSPHRASE);
    vi.stubEnv('POLY_NEW_PASSPHRASE', PASSPHRASE);
    expect(await poly('init', '--name', 'alice')).toMatchObject(
      succeeds('`poly init --recovery FILE` makes a recovery key'),
    );
    expect(await poly('init', '--recovery', safe)).toMatchObject(succeeds('Keep it offline'));
    await admit(dir);
    const { rt, cancel, reach } = await serveBilling(dir, payments, { store, dev: false });
    payments.beforeActing = async (request) => isRefund(request) && 503;
    await Promise.all([cancel('ann'), cancel('bob')]);
    await eventually(() => rt.status()).toMatchObject({ inDoubt: 2 });
    payments.beforeActing = async () => undefined;
    const alice = await rt.withKey();
    await alice.resolve(await refundOf(rt, 'ann'), { happened: false, reason });
    await alice.pause({ kind: 'payments.refund' });
    await alice.retry(await refundOf(rt, 'bob'), { reason });

    const since = new Date(Date.now() + 1).toJSON();
    const send = ['send', 'Subscription/mallory', 'Start', 'payment=ch_1', '--store', store];
    expect(await poly(...send)).toMatchObject(succeeds());
    rmSync(keyPath('alice'));
    expect(await poly(...send, '--key', safe)).toMatchObject(isRefused('only changes the keyrings'));
    const revoked = await poly('keys', 'revoke', 'alice', '--since', since, '--key', safe, '--store', store, '--json');
    expect(JSON.parse(revoked.stdout).store).toMatchObject({
      builds: [{ void: false, instances: 3 }],
      records: [{ type: 'settlement', standing: 'history' }, { type: 'pause' }, { type: 'retry', standing: 'void' }],
      steps: [{ action: 'Start' }],
    });
    await expect(alice.resume()).rejects.toThrow('whose key is revoked');
    expect(await poly('keys', 'add', 'alice', '--key', safe)).toMatchObject(succeeds('Its private key is'));
    expect(await poly('resume', '--store', store)).toMatchObject(succeeds('Resumed'));
    await eventually(() => rt.status()).toMatchObject({ inDoubt: 1, intents: 0 });
    await cancel('cy');
    await reach('cy', 'Waiting');
    expect(payments.refunds).toMatchObject([{ charge: 'ch_cy' }]);
    await rt.close();
    expect(await verifyLedger(dir, { store, anchor })).toMatchObject({ verdict: 'CLEAN' });
    await expect(load(dir, { store: newStore(), worker: false })).rejects.toThrow('whose key is revoked');
    await admit(dir);
    await (await load(dir, { store: newStore(), worker: false })).close();
  });

  it("goes by the store's time of filing, and takes no operator's record from an agent", async () => {
    const [payments, store] = [await standIn(), newStore()];
    const dir = await admittedBilling(payments, billingWith());
    const [poly, anchor] = [commandsIn(dir, ['--store', store]), join(dir, '.anchor')];
    await startAsAlice();
    await addKey({ name: 'bob', kind: 'person', newPassphrase: PASSPHRASE });
    await addKey({ name: 'bot', kind: 'agent' });
    await admit(dir);
    const { rt } = await serveBilling(dir, payments, { store, dev: false });
    const { payloadType, payload } = unseal(JSON.parse((await poly('pause', '--out', '-')).stdout));

    expect(await poly('abandon', 'Subscription/ann', '--reason', reason, '--key', 'bot')).toMatchObject(
      isRefused("is an agent's"),
    );
    const bot = await rt.withKey({ key: 'bot' });
    for (const verb of ['resolve', 'retry', 'abandon', 'pause', 'resume'])
      await expect(bot[verb]()).rejects.toThrow("is an agent's");
    const worker = await startWorker(dir, store, []);
    const token = (await commandsIn(dir)('token', '--key', 'bot')).stdout.trim();
    const botKey = await loadSigner(dir, { key: 'bot' });
    for (const type of ['settlement', 'retry', 'abandonment', 'pause', 'resumption']) {
      const body = seal(botKey, payloadType.replace('pause', type), { ...payload, signedBy: 'bot' });
      const reply = await call(worker.url, 'POST', '/v1/records', { token, body });
      expect([reply.status, reply.text]).toEqual([403, expect.stringContaining("is an agent's")]);
    }
    await worker.stop();

    const since = new Date().toJSON();
    const bob = await loadSigner(dir, { key: 'bob' });
    await rt.file(signRecord(bob, 'pause', 'billing', { ...payload.body, signedAt: 0 }));
    await rt.close();
    edit(dir, 'billing.poly', 'cents 5000', 'cents 4000');
    await admit(dir, { key: 'bob' });
    await (await load(dir, { store, worker: false })).close();
    const { stdout } = await poly('keys', 'revoke', 'bob', '--since', since);
    expect(stdout).toMatch(/is void, and stops.*pause \w+ is SUSPECT/s);
    await expect(load(dir, { store, worker: false })).rejects.toThrow('whose key is revoked');
    expect(await verifyLedger(dir, { store, anchor })).toMatchObject({ findings: [{ kind: 'record' }] });
  });
});
