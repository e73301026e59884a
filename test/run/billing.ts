// The billing seed's own service, running against the seed's own stand-in.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { call, startPayments } from '../../seeds/billing/payments.mjs';
import { startService } from '../../seeds/billing/service.mjs';
import { admitted, eventually } from './shop.ts';

export const SECRETS = { secret: 'sk_test_5b1e8f3a', webhookSecret: 'whsec_test_9c4d2a' };

export const BILLING = readFileSync('seeds/billing/billing.poly', 'utf8');

export async function standIn() {
  const payments = await startPayments(SECRETS);
  onTestFinished(payments.close);
  return payments;
}

/** The seed, with the stand-in as its staging. */
export function admittedBilling(payments, program = BILLING) {
  const [target] = /https?:\/\/[^/]+/.exec(program);
  const settings = readFileSync('seeds/billing/poly.json', 'utf8')
    .replace('https://payments.example.com', target)
    .replace('http://127.0.0.1:4010', payments.url);
  return admitted({ 'billing.poly': program, 'poly.json': settings });
}

/** Needs `withOwnConfiguration`. `options` are those of `load`. */
export async function serveBilling(dir, payments, options = {}) {
  vi.stubEnv('PAYMENTS_KEY', SECRETS.secret);
  const notices = [];
  const service = await startService(dir, {
    webhookSecret: SECRETS.webhookSecret,
    dev: true,
    environment: 'staging',
    anchor: join(dir, '.anchor'),
    onNotice: (notice) => notices.push(notice),
    ...options,
  });
  onTestFinished(service.close);
  payments.webhookUrl = `${service.url}/webhook`;
  const ask = (method, key, json) =>
    call(method, `${service.url}/subscriptions/${encodeURIComponent(key)}`, JSON.stringify(json));
  return {
    ...service,
    notices,
    ask,
    async cancel(key, unusedCents = 1200) {
      payments.unused.set(key, unusedCents);
      await ask('PUT', key, { charge: `ch_${key}` });
      await ask('DELETE', key);
    },
    reach: (key, phase) => eventually(async () => (await ask('GET', key)).json.phase).toBe(phase),
  };
}
