// Starts the service. It reads ENVIRONMENT, PAYMENTS_KEY and WEBHOOK_SECRET, and if they are set, PORT, STORE and ANCHOR.
//
//   node start.mjs [--dev]
import { fileURLToPath } from 'node:url';
import { startService } from './service.mjs';

const { ENVIRONMENT, WEBHOOK_SECRET, PORT = '3000', STORE, ANCHOR } = process.env;

try {
  // With none, requests would go where the program says, which is production.
  if (!ENVIRONMENT) throw new Error('Set ENVIRONMENT to staging or production.');
  const service = await startService(fileURLToPath(new URL('.', import.meta.url)), {
    environment: ENVIRONMENT,
    webhookSecret: WEBHOOK_SECRET,
    port: Number(PORT),
    store: STORE,
    anchor: ANCHOR,
    dev: process.argv.includes('--dev'),
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, service.close);
  console.log(`Listening at ${service.url}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
