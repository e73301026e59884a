// Runs the refund desk against a small payment service, and shows a refund, a repeat and a crash.
//
//   node demo.js [PATH-OF-POLY]
//
// It works in a temporary folder and on loopback, and leaves nothing behind. It has no static import, so that it runs
// whichever `type` the package.json around it has.
const PATIENCE_MS = 60_000;

let childProcess, events, fs, http, modules, os, path, readline;

async function importBuiltins() {
  const names = ['child_process', 'events', 'fs', 'http', 'module', 'os', 'path', 'readline'];
  [childProcess, events, fs, http, modules, os, path, readline] = await Promise.all(
    names.map((name) => import(`node:${name}`)),
  );
}

/** The words that start Poly: the one given, the one that this folder is in or has installed, or the one on the PATH. */
function findPoly(here) {
  const wordsOf = (file) => (file.endsWith('.js') ? [process.execPath, file] : [file]);
  function installed(folder) {
    try {
      const manifest = modules.createRequire(path.join(folder, 'demo.js')).resolve('@poly-lang/poly/package.json');
      return path.join(path.dirname(manifest), 'dist', 'poly.js');
    } catch {
      return [];
    }
  }
  function isPoly([command, ...args]) {
    const { stdout } = childProcess.spawnSync(command, [...args, '--version'], { encoding: 'utf8', timeout: 20_000 });
    return /^poly \d/.test(stdout ?? '');
  }
  const given = process.argv[2];
  const places = given ? [path.resolve(given)] : [...[here, process.cwd()].flatMap(installed), 'poly'];
  const found = places.map(wordsOf).find(isPoly);
  if (found) return found;
  throw new Error(
    'Poly was not found. Install it in this project (in a checkout, run `npm ci`), or give its path: node demo.js PATH/dist/poly.js',
  );
}

const textOf = async (stream) => Buffer.concat(await stream.toArray()).toString();

/** It acts once for each idempotency key, and keeps its own count. `beforeReply` may say false, to lose the reply. */
async function startPayments() {
  const payments = { requests: [], refunds: new Map(), beforeReply: async () => true };
  const server = http.createServer(async (request, response) => {
    const key = request.headers['idempotency-key'];
    const refund = await textOf(request)
      .then(JSON.parse)
      .catch(() => undefined);
    if (!key || !refund) return response.writeHead(400).end();
    const isNew = !payments.refunds.has(key);
    payments.requests.push(refund.order);
    if (isNew) payments.refunds.set(key, refund);
    const did = isNew ? `refunds ${refund.cents} cents of order ${refund.order}` : 'knows this key, and pays nothing';
    console.log(`   payments  ${did} (key ${key.slice(0, 8)})`);
    if (!(await payments.beforeReply())) return response.destroy();
    return response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
  });
  await events.once(server.listen(0, '127.0.0.1'), 'listening');
  server.unref();
  return Object.assign(payments, { url: `http://127.0.0.1:${server.address().port}` });
}

/** A copy of the desk, whose environment `demo` sends its refunds to `paymentsUrl`. Its own settings and keys stay in it. */
function makeProject(here, folder, paymentsUrl) {
  const program = fs.readFileSync(path.join(here, 'refund.poly'), 'utf8');
  fs.writeFileSync(path.join(folder, 'refund.poly'), program);
  // Every target, so that the demo pays nobody even once the program names a real service.
  const demo = Object.fromEntries(program.match(/(?<=")https?:\/\/[^/"]+/gi).map((target) => [target, paymentsUrl]));
  const settings = { format: 1, project: 'refund-demo', environments: { demo } };
  fs.writeFileSync(path.join(folder, 'poly.json'), JSON.stringify(settings));
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('POLY_'));
  return { cwd: folder, env: { ...Object.fromEntries(inherited), XDG_CONFIG_HOME: path.join(folder, '.config') } };
}

/** The servers that are running. */
const children = new Set();

async function startServer([command, ...args], project) {
  const words = [...args, 'run', '--dev', '--environment', 'demo', '--port', '0'];
  const child = childProcess.spawn(command, words, { ...project, stdio: ['ignore', 'pipe', 'inherit'] });
  const log = [];
  const exited = events.once(child, 'close').then(() => children.delete(server));
  function stop(signal) {
    child.kill(signal);
    return exited;
  }
  const server = { stop };
  children.add(server);
  // What is not the log says why the program was not admitted.
  readline
    .createInterface(child.stdout)
    .on('line', (line) => (line.startsWith('{') ? log.push(JSON.parse(line)) : console.error(line)));

  /** The next line of the log that fits. */
  async function logged(fits) {
    for (const deadline = Date.now() + PATIENCE_MS; children.has(server) && Date.now() < deadline; ) {
      const at = log.findIndex(fits);
      if (at >= 0) return log.splice(0, at + 1)[at];
      await new Promise((resume) => setTimeout(resume, 20));
    }
    throw new Error('`poly run` ended, or did not do what the demo was waiting for.');
  }
  const { url } = await logged(({ event }) => event === 'listening');
  return { url, logged, stop };
}

async function post(url, token, body) {
  const request = http.request(url, { method: 'POST', agent: false, headers: { authorization: `Bearer ${token}` } });
  const [response] = await events.once(request.end(JSON.stringify(body)), 'response');
  const json = JSON.parse(await textOf(response));
  if (json.error) throw new Error(json.error.message);
  return json;
}

async function play(poly, project, payments) {
  let server = await startServer(poly, project);
  console.log(`The desk is checked, admitted and running at ${server.url}. Payments are at ${payments.url}.`);
  const token = childProcess
    .execFileSync(poly[0], [...poly.slice(1), 'token', '--dev'], project)
    .toString()
    .trim();
  const { id } = await post(`${server.url}/v1/instances`, token, { machine: 'refunds.Desk', key: 'main' });

  async function ask(order, cents, actionId) {
    const step = await post(`${server.url}/v1/instances/${id}/actions/Ask`, token, {
      data: { order, cents },
      actionId,
    });
    console.log(`   caller    Ask(${order}, ${cents}) as ${actionId}: ${step.stepKind}, step ${step.seq}`);
  }
  async function completion() {
    const { outcome } = await server.logged(({ event }) => event === 'completed');
    console.log(`   poly      completes the refund as ${outcome}`);
  }

  console.log('\n1. A refund');
  await ask('A-1', 4000, 'request-1');
  await completion();

  console.log('\n2. The same request again gets its first answer, and takes no step');
  await ask('A-1', 4000, 'request-1');

  console.log('\n3. A new request for the same order is stopped by `once per order`');
  await ask('A-1', 4000, 'request-2');
  await completion();

  console.log('\n4. A crash, after the money has moved and before the reply');
  const asked = ask('B-2', 2500, 'request-3');
  const crashed = new Promise((resolve) => {
    payments.beforeReply = async () => {
      await asked;
      resolve(await server.stop('SIGKILL'));
      return false;
    };
  });
  await Promise.all([asked, crashed]);
  payments.beforeReply = async () => true;
  console.log('   poly      is killed, and started again. In 5 s the attempt is given up, and made again with its key');
  server = await startServer(poly, project);
  await completion();
  await server.stop('SIGTERM');
}

function showCount({ requests, refunds }) {
  console.log("\nThe payment service's own count");
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
  for (const order of new Set(requests)) {
    const made = [...refunds.values()].filter((refund) => refund.order === order).length;
    const received = requests.filter((each) => each === order).length;
    console.log(`   order ${order}: ${counted(received, 'request')}, ${counted(made, 'refund')}`);
    if (made !== 1) process.exitCode = 1;
  }
}

async function main() {
  await importBuiltins();
  const here = path.dirname(fs.realpathSync(modules.createRequire(process.argv[1]).resolve(process.argv[1])));
  const poly = findPoly(here);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'poly-demo-'));
  const interrupted = new Promise((_, reject) => {
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => reject(new Error('Interrupted.')));
    process.stdout.on('error', reject);
  });
  try {
    const payments = await startPayments();
    await Promise.race([play(poly, makeProject(here, folder, payments.url), payments), interrupted]);
    showCount(payments);
  } finally {
    while (children.size > 0) await Promise.all([...children].map(({ stop }) => stop('SIGKILL')));
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

main().catch((error) => {
  console.error(`demo: ${error.message}`);
  process.exit(1);
});
