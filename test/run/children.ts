import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { BUNDLE } from '../../tools/bundle.ts';

/** Inside the checkout, where it finds the engines. */
const outdir = resolve(`node_modules/.cache/poly-tests/${process.pid}`);
const entryPoints = ['test/run/child.ts', 'test/run/command-child.ts', 'test/gate/child.ts'];
const { banner, platform, format } = BUNDLE;
beforeAll(() =>
  build({ entryPoints, outdir, outExtension: { '.js': '.mjs' }, bundle: true, banner, platform, format }),
);
afterAll(() => rmSync(outdir, { recursive: true, force: true }));

/** `acks` gathers what it acknowledges. `prefix` is a command to run it under. */
export function startChild(options, acks, prefix = []) {
  const [program, ...args] = [
    ...prefix,
    process.execPath,
    `${outdir}/${options.log ? 'gate/child' : options.orders ? 'run/child' : 'run/command-child'}.mjs`,
    JSON.stringify(options),
  ];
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
