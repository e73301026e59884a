// Drafters for tests: real executables that give scripted replies, and note what they were given.
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256Of } from '@poly-lang/pins/files';
import { expect } from 'vitest';
import { writeFile } from '../../tools/files.ts';
import { folderWith, poly } from '../cli.ts';

/** The first that the command made. The others differ only in their script, so Node need not be hashed for each. */
let usualPin: object | undefined;

/** A folder to work in, with a configuration of its own. */
export function workplace(files = {}) {
  const cwd = folderWith(files);
  const env = { XDG_CONFIG_HOME: join(cwd, 'config') };
  const at = (path) => join(cwd, path);
  const run = (args, options = {}) => poly(args, { cwd, ...options, env: { ...env, ...options.env } });
  const read = (path) => readFileSync(at(path), 'utf8');
  const lines = (path) =>
    (existsSync(at(path)) ? read(path).split('\n').slice(0, -1) : []).map((line) => JSON.parse(line));

  /** `body` sees `fs`, `prompt` and `round`, which counts from 0. */
  function script(body) {
    const source = `#!/usr/bin/env node
const fs = require('node:fs');
const calls = ${JSON.stringify(at('calls.jsonl'))};
const round = fs.existsSync(calls) ? fs.readFileSync(calls, 'utf8').split('\\n').length - 1 : 0;
const prompt = fs.readFileSync(0, 'utf8');
const call = { prompt, pid: process.pid, argv: process.argv.slice(2), env: process.env, folder: fs.readdirSync('.') };
fs.appendFileSync(calls, JSON.stringify(call) + '\\n');
${body}\n`;
    writeFileSync(at('drafter'), source);
    chmodSync(at('drafter'), 0o755);
  }

  function pin(body, ...flags) {
    script(body);
    const pinFile = at('config/poly/drafter.json');
    if (usualPin && flags.length === 0) {
      const program = { path: at('drafter'), sha256: sha256Of(read('drafter')) };
      writeFile(pinFile, JSON.stringify({ ...usualPin, program }));
      return;
    }
    expect(run(['pins', 'tool', 'drafter', 'drafter', ...flags])).toMatchObject({ status: 0, stderr: '' });
    if (flags.length === 0) usualPin = JSON.parse(readFileSync(pinFile, 'utf8'));
  }

  function json(args, options) {
    const { status, stdout } = run([...args, '--json'], options);
    return { status, ...JSON.parse(stdout) };
  }

  return { cwd, env, at, run, json, read, lines, script, pin, calls: () => lines('calls.jsonl') };
}

/** The last reply is repeated. */
export const replying = (...replies) =>
  `const replies = ${JSON.stringify(replies)}; process.stdout.write(replies[Math.min(round, replies.length - 1)]);`;

export const card = ({
  guard = 'n <= balance - held',
  promise = 'invariant covered: held <= balance',
} = {}) => `module shop

service machine Card {
  state { balance: 0..5 = 5, held: 0..5 = 0 }
  action Hold(n: 1..5)
  action Spend(n: 1..5)
  on Hold(n) {
    require held == 0 && n <= balance else reject "cannot-hold"
    held' = n
  }
  on Spend(n) {
    require ${guard} else reject "insufficient-funds"
    balance' = balance - n
  }
  // What is held can be paid.
  ${promise}
}
`;

/** Enough to pass the grade. */
export const THOROUGH = `invariant covered: held <= balance
  step property held-once: action == Hold implies pre.held == 0 && post.held == n
  step property spent: action == Spend implies post.balance == pre.balance - n
  reachable all-held: held == 5
  reachable emptied: balance == 0`;

export const GRADED_CARD = card({ promise: THOROUGH });

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // A container may have nothing that reaps orphans.
    return !existsSync('/proc/self') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}

export async function until(holds) {
  for (const deadline = Date.now() + 30_000; !holds(); await sleep(20))
    if (Date.now() > deadline) throw new Error(`It never came about that ${holds}`);
}
