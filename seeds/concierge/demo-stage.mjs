// What the demo stands on: a copy of the project with keyrings of its own, stand-ins for the services, and Poly's commands.
import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const HERE = dirname(fileURLToPath(import.meta.url));
const SECRET = 'sk_demo_7f3a9c1e';

/** The words that start Poly: the one given, the one that this folder is in or has installed, or the one on the PATH. */
function findPoly(given) {
  function installed(folder) {
    try {
      const manifest = createRequire(join(folder, 'demo.js')).resolve('@poly-lang/poly/package.json');
      return join(dirname(manifest), 'dist', 'poly.js');
    } catch {
      return [];
    }
  }
  const isPoly = ([command, ...args]) =>
    /^poly \d/.test(spawnSync(command, [...args, '--version'], { encoding: 'utf8', timeout: 20_000 }).stdout ?? '');
  const places = given ? [resolve(given)] : [...[HERE, process.cwd()].flatMap(installed), 'poly'];
  const found = places.map((file) => (file.endsWith('.js') ? [process.execPath, file] : [file])).find(isPoly);
  if (found) return found;
  throw new Error('Poly was not found. Install it in this project, or give its path: node demo.js PATH/dist/poly.js');
}

/** The model, the payment API and the mail service, on one port. They refuse nothing that carries the right secret. */
async function startServices() {
  const received = { triage: [], refunds: [], messages: [] };
  const server = createServer(async (request, response) => {
    const name = Object.keys(received).find((each) => request.url === `/v1/${each}`);
    const body = await json(request).catch(() => undefined);
    if (!name || !body) return response.writeHead(400).end();
    received[name].push(body);
    if (name === 'refunds' && request.headers.authorization !== `Bearer ${SECRET}`)
      return response.writeHead(401).end();
    return response.end(
      JSON.stringify(name === 'triage' ? { answer: /prize/.test(body.mail) ? 'Spam' : 'Support' } : {}),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.unref();
  return { received, url: `http://127.0.0.1:${server.address().port}` };
}

function copyProject(project, servicesUrl) {
  mkdirSync(project);
  for (const file of ['concierge.poly', 'concierge.policy.poly']) copyFileSync(join(HERE, file), join(project, file));
  const read = (file) => readFileSync(join(HERE, file), 'utf8');
  // Every target, so that the demo reaches nobody even once the program names real services.
  const targets = read('concierge.poly').match(/(?<=")https?:\/\/[^/"]+/gi);
  const { escalation: _, ...settings } = JSON.parse(read('poly.json'));
  const demo = Object.fromEntries(targets.map((target) => [target, servicesUrl]));
  writeFileSync(join(project, 'poly.json'), JSON.stringify({ ...settings, environments: { demo } }));
}

/** Runs `play`, and then ends each process that it started and removes its folder, however it ends. */
export async function onStage(polyPath, play) {
  const [command, ...words] = findPoly(polyPath);
  const folder = mkdtempSync(join(tmpdir(), 'poly-demo-'));
  const cwd = join(folder, 'concierge');
  // No real key, secret, store or anchor is used.
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('POLY_'))),
    XDG_CONFIG_HOME: join(folder, 'config'),
    XDG_STATE_HOME: join(folder, 'state'),
    POLY_PASSPHRASE: randomUUID(),
    PAYMENTS_KEY: SECRET,
  };
  const children = new Map();
  let isOver = false;
  function start(args) {
    if (isOver) throw new Error('Interrupted.');
    const child = spawn(command, [...words, ...args], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    const run = { stdout: '', stderr: '', status: undefined };
    for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (run[name] += text));
    run.ended = once(child, 'close').then(([status]) => Object.assign(run, { status }));
    children.set(child, run.ended);
    return run;
  }
  let isWaiting = false;
  const stopped = new Promise((done, fail) => {
    const stop = () => (isWaiting ? done() : fail(new Error('Interrupted.')));
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, stop);
    process.stdout.on('error', fail);
  });
  function untilStopped() {
    isWaiting = true;
    return stopped;
  }
  try {
    const { received, url } = await startServices();
    copyProject(cwd, url);
    await Promise.race([play({ start, received, untilStopped }), stopped]);
  } finally {
    isOver = true;
    for (const child of children.keys()) child.kill('SIGKILL');
    await Promise.allSettled(children.values());
    rmSync(folder, { recursive: true, force: true });
  }
}
