import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { BUNDLE } from '../../tools/bundle.ts';

/** Inside the checkout, where it finds the engines. */
const CHILD = resolve(`node_modules/.cache/poly-tests/child-${process.pid}.mjs`);
const { banner, platform, format } = BUNDLE;
beforeAll(() => build({ entryPoints: ['test/run/child.ts'], outfile: CHILD, bundle: true, banner, platform, format }));
afterAll(() => rmSync(CHILD, { force: true }));

/** `acks` gathers what it acknowledges. `prefix` is a command to run it under. */
export function startChild(options, acks, prefix = []) {
  const [program, ...args] = [...prefix, process.execPath, CHILD, JSON.stringify(options)];
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => {
    child.kill('SIGKILL');
  });
  const said = [];
  createInterface({ input: child.stdout }).on('line', (text) => {
    const line = JSON.parse(text);
    (line.id ? acks : said).push(line);
  });
  const ended = once(child, 'close').then(([code, signal]) => signal ?? code);
  return { child, said, ended, has: (word) => said.some((line) => line[word]) };
}
