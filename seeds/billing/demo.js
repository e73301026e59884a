// Runs the service against a stand-in for the payment API, whose webhook comes after the reply, before it, twice and never.
//
//   node demo.js
//
// It works in a temporary folder and on loopback, and leaves nothing behind. It has no static import, so that it runs
// whichever `type` the package.json around it has.
const PATIENCE_MS = 60_000;
const [SECRET, WEBHOOK_SECRET] = ['sk_demo_7f3a9c1e', 'whsec_demo_52b8d4'];

let fs, modules, os, path, poly, standIn, service;

async function importAll() {
  const names = ['fs', 'module', 'os', 'path'];
  [fs, modules, os, path] = await Promise.all(names.map((name) => import(`node:${name}`)));
  poly = await import('@poly-lang/poly').catch((error) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new Error(
      'Poly was not found. The service imports it, so install it in this project (in a checkout, run `npm ci`).',
    );
  });
  [standIn, service] = await Promise.all([import('./payments.mjs'), import('./service.mjs')]);
}

/** A copy whose staging is the stand-in, and which waits two seconds for a webhook, not three days. */
async function admitCopy(here, folder, paymentsUrl) {
  const read = (file) => fs.readFileSync(path.join(here, file), 'utf8');
  const program = read('billing.poly').replace(/after \w+ -> Overdue/, 'after 2s -> Overdue');
  // Every target, so that the demo pays nobody even once the program names a real API.
  const staging = Object.fromEntries(program.match(/(?<=")https?:\/\/[^/"]+/gi).map((target) => [target, paymentsUrl]));
  fs.writeFileSync(path.join(folder, 'billing.poly'), program);
  fs.writeFileSync(
    path.join(folder, 'poly.json'),
    JSON.stringify({ ...JSON.parse(read('poly.json')), environments: { staging } }),
  );
  const { admitted } = await poly.admit(folder, { dev: true });
  if (!admitted) throw new Error('The program was not admitted. `poly check` says why.');
}

const say = (who, what) => console.log(`   ${who.padEnd(9)} ${what}`);

async function play(url, payments) {
  async function reach(id, phase) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
      const { json } = await standIn.call('GET', `${url}/subscriptions/${id}`);
      if (json.phase === phase) return say('poly', `${id} is ${phase}`);
      await new Promise((resume) => setTimeout(resume, 20));
    }
    throw new Error(`${id} did not become ${phase}.`);
  }
  async function cancel(heading, id, cents) {
    console.log(`\n${heading}`);
    payments.unused.set(id, cents);
    await standIn.call('PUT', `${url}/subscriptions/${id}`, JSON.stringify({ charge: id.replace('sub', 'ch') }));
    say('customer', `cancels ${id}, with ${cents} cents unused`);
    await standIn.call('DELETE', `${url}/subscriptions/${id}`);
  }
  async function confirm(refund = payments.refunds.at(-1)) {
    const { status } = await payments.confirm(refund);
    say('payments', `confirms ${refund.id} of ${refund.metadata.subscription} by a webhook, and is answered ${status}`);
  }

  await cancel('1. The webhook comes after the reply, and then again', 'sub_ann', 1200);
  await reach('sub_ann', 'Waiting');
  await confirm();
  await confirm();
  await reach('sub_ann', 'Refunded');

  const loseOnce = async (refund, { method }) => {
    if (method !== 'POST') return undefined;
    payments.beforeReply = async () => undefined;
    await confirm(refund);
    say('payments', 'loses its reply, so the refund is sent again with its key');
    return 'lose';
  };
  payments.beforeReply = loseOnce;
  await cancel('2. The webhook comes before the reply, which is lost', 'sub_bob', 800);
  await reach('sub_bob', 'Refunded');

  await cancel('3. The webhook never comes, and a timer says so', 'sub_cy', 450);
  await reach('sub_cy', 'Unconfirmed');
}

function showCount({ unused, requests, refunds }) {
  console.log("\nThe payment API's own count");
  for (const [id, cents] of unused) {
    const received = requests.filter(({ form }) => form['metadata[subscription]'] === id).length;
    const made = refunds.filter(({ metadata }) => metadata.subscription === id).map(({ amount }) => amount);
    console.log(`   ${id}: ${received} request${received === 1 ? '' : 's'}, refunded ${made.join(' and ') || 0} cents`);
    if (made.length !== 1 || made[0] !== cents) process.exitCode = 1;
  }
}

async function main() {
  await importAll();
  const here = path.dirname(fs.realpathSync(modules.createRequire(process.argv[1]).resolve(process.argv[1])));
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'poly-demo-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => process.exit(1));
  process.stdout.on('error', () => process.exit(1));
  // Its settings and keys stay in the folder, and no real secret, store or anchor is used.
  for (const name of Object.keys(process.env).filter((each) => each.startsWith('POLY_'))) delete process.env[name];
  Object.assign(process.env, { PAYMENTS_KEY: SECRET, XDG_CONFIG_HOME: path.join(folder, '.config') });

  const payments = await standIn.startPayments({ secret: SECRET, webhookSecret: WEBHOOK_SECRET });
  await admitCopy(here, folder, payments.url);
  const options = { dev: true, environment: 'staging', anchor: path.join(folder, '.anchor') };
  const { url, close } = await service.startService(folder, { webhookSecret: WEBHOOK_SECRET, ...options });
  payments.webhookUrl = `${url}/webhook`;
  console.log(`The program is checked and admitted. The service is at ${url}, and the payment API at ${payments.url}.`);
  await play(url, payments);
  showCount(payments);
  await close();
  await payments.close();
}

main().catch((error) => {
  console.error(`demo: ${error.message}`);
  process.exit(1);
});
