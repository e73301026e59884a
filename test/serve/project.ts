// Projects, and the real `poly` on them. Each has a configuration folder of its own, and its targets are on loopback.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, vi } from 'vitest';
import { PLAIN_ENV, POLY } from '../cli.ts';
import { call } from './client.ts';

export const CLEAN_ENV = Object.fromEntries(Object.entries(PLAIN_ENV).filter(([name]) => !name.startsWith('POLY_')));
export const SECRET = 'sk-test-5e3c1b9d';

export const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

const MAIL = `module mail

service machine Box {
  state { held: Content = none, open: bool = false }
  action Keep(letter: Content)
  action Ask(urgent: bool)
  action Nudge()
  action Idle()
  effect file(urgent: bool) {
    kind "mail.file"
    labels { write:store }
  }
  on Keep(letter) { held' = letter }
  on Ask(urgent) {
    require !open else reject "asked"
    open' = true
    emit file(urgent: urgent)
    after 1d -> Nudge() as reminder
  }
  on Nudge { open' = false }
}

configuration pair {
  boxes[2]: Box
  inputs { boxes[*].Ask, boxes[*].Nudge }
  bounds { transit 1 }
}
`;

/** The refund seed and a mailbox, not yet admitted. `payments` has each request that reached the target. */
export async function makeProject(onEnd, settings = {}) {
  const home = mkdtempSync(join(tmpdir(), 'poly serve '));
  const dir = join(home, 'desk');
  const [payments, children] = [[], []];
  const target = createServer(async (request, response) => {
    payments.push({ headers: request.headers, data: JSON.parse(Buffer.concat(await request.toArray()).toString()) });
    response.end('{}');
  });
  await once(target.listen(0, '127.0.0.1'), 'listening');
  onEnd(async () => {
    await Promise.all(children.map(({ stop }) => stop('SIGKILL')));
    target.close().closeAllConnections();
    rmSync(home, { recursive: true });
  });

  const write = (name, text) => writeFileSync(join(dir, name), text);
  const read = (name) => readFileSync(join(dir, name), 'utf8');
  mkdirSync(dir);
  write('refund.poly', readFileSync('seeds/refund/refund.poly'));
  write('mail.poly', MAIL);
  const base = {
    format: 1,
    project: 'desk',
    effects: { 'payments.refund': { http: { credential: 'payments' } }, 'mail.file': { host: true } },
    credentials: { payments: { env: 'PAYMENTS_KEY' } },
    environments: { test: { 'https://payments.example.com': `http://127.0.0.1:${target.address().port}` } },
  };
  write('poly.json', JSON.stringify({ ...base, ...settings }));
  const secrets = { PAYMENTS_KEY: SECRET, POLY_PASSPHRASE: 'test', POLY_NEW_PASSPHRASE: 'test' };
  const options = { cwd: dir, env: { ...CLEAN_ENV, ...secrets, XDG_CONFIG_HOME: join(home, 'config') } };

  /** `words` is a list, or text with no space inside a word. */
  const poly = (words, input = '') =>
    new Promise((resolve) => {
      const args = [POLY, ...(Array.isArray(words) ? words : words.split(' '))];
      const child = execFile(process.execPath, args, { ...options, timeout: 60_000 }, (_, stdout, stderr) =>
        resolve({ status: child.exitCode, stdout, stderr }),
      );
      child.stdin.on('error', () => {}).end(input);
    });

  async function succeed(words, input) {
    const result = await poly(words, input);
    expect(result).toMatchObject({ status: 0, stderr: '' });
    return result.stdout.trimEnd();
  }

  async function serve(...words) {
    const child = spawn(process.execPath, [POLY, 'run', '--port', '0', '--environment', 'test', ...words], options);
    const [lines, errors, closed] = [[], [], once(child, 'close')];
    createInterface(child.stdout).on('line', (line) => lines.push(line));
    child.stderr.on('data', (text) => errors.push(String(text)));
    async function stop(signal) {
      child.kill(signal);
      return { status: (await closed)[0], stderr: errors.join('') };
    }
    children.push({ stop });
    await until(() => expect(lines.length + errors.length).toBeGreaterThan(0));
    expect([...errors, lines[0]].join('')).toMatch(/^\{.*"listening"/);
    const { url } = JSON.parse(lines[0]);
    const as = (token) => ({
      get: (path) => call(url, 'GET', path, { token }),
      post: (path, body, headers) => call(url, 'POST', path, { token, body, headers }),
    });
    return { url, lines, log: () => lines.map((line) => JSON.parse(line)), stop, as };
  }

  return { dir, payments, write, read, poly, succeed, serve };
}
