// seeds/billing with its stand-in, and the real commands. They run beside the test, whose process serves both.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { POLY } from '../cli.ts';
import { admittedBilling, BILLING, serveBilling, standIn } from '../run/billing.ts';
import { eventually } from '../run/shop.ts';
import { call } from '../serve/client.ts';

export const machine = 'billing.Subscription';

/** The seed, but that its refunds have a budget and give up quickly. */
export function billingWith({
  attempts = 2,
  timeout = '30s',
  idempotence = 'idempotent header "Idempotency-Key" window 24h',
} = {}) {
  return BILLING.replace('opaque ChargeId', 'budget refunds { cap cents 5000 per month }\nopaque ChargeId').replace(
    'idempotent header "Idempotency-Key" window 24h',
    `${idempotence} retry { attempts ${attempts}, base 10ms, timeout ${timeout} } budget refunds cost cents`,
  );
}

export const commandsIn =
  (cwd, always = []) =>
  (...args) =>
    new Promise((resolve) =>
      execFile(process.execPath, [POLY, ...args, ...always], { cwd }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      ),
    );

/** `poly run`, as a second worker. */
export async function startWorker(dir, store, flags = ['--dev']) {
  const places = ['--store', store, '--anchor', join(dir, '.anchor'), '--environment', 'staging', '--port', '0'];
  const child = spawn(process.execPath, [POLY, 'run', dir, '--idle', '1ms', ...places, ...flags]);
  const ended = once(child, 'close');
  const stop = async () => void (child.kill() && (await ended));
  onTestFinished(stop);
  const log = [];
  createInterface(child.stdout).on('line', (line) => log.push(JSON.parse(line)));
  await eventually(() => log.some(({ url }) => url)).toBe(true);
  const { url } = log.find((entry) => entry.url);
  return { url, stop, get: async (path) => (await call(url, 'GET', path)).text };
}

export const succeeds = (text = '') => ({ status: 0, stdout: expect.stringContaining(text) });
export const isRefused = (text) => ({ status: 4, stderr: expect.stringContaining(text) });

export const isRefund = ({ method }) => method === 'POST';

export async function eventsOf(rt, key, type) {
  return (await rt.ledger({ machine, key })).filter((event) => event.type === type);
}

/** The id of a subscription's refund. */
export async function refundOf(rt, key) {
  const intents = (await eventsOf(rt, key, 'step')).flatMap((step) => step.intents ?? []);
  return intents.find(({ kind }) => kind === 'payments.refund').id;
}

export async function night(store, program = billingWith()) {
  const payments = await standIn();
  const dir = await admittedBilling(payments, program);
  const service = await serveBilling(dir, payments, { store });
  const poly = commandsIn(dir, ['--dev', '--store', store]);
  const { rt } = service;
  return {
    ...service,
    payments,
    dir,
    poly,
    refundRequests: () => payments.requests.filter(isRefund),
    attention: async (...flags) => JSON.parse((await poly('ls', '--attention', '--json', ...flags)).stdout),
    statusIs: (expected) => eventually(() => rt.status()).toMatchObject(expected),
    /** Another subscription's refund, which meets the claim on its charge and the budget. Gives how it ended. */
    async refundAgain(key, charge, cents) {
      payments.unused.set(key, cents);
      await service.ask('PUT', key, { charge });
      await service.ask('DELETE', key);
      await eventually(async () => (await eventsOf(rt, key, 'completed')).length).toBe(2);
      return (await eventsOf(rt, key, 'completed'))[1];
    },
    async verifies() {
      await rt.close();
      const { stdout } = await poly('ledger', 'verify', '--anchor', join(dir, '.anchor'), '--json');
      expect(JSON.parse(stdout)).toMatchObject({ findings: [], verdict: 'CLEAN' });
    },
  };
}
