// What `lib.buildProgram` does, without Nix: its own step, on the Poly in dist/, and then a store path's modes.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { keyringsPath } from '../../packages/poly-api/src/admission/keyring-file.ts';
import { openDatabase } from '../../packages/poly-api/src/running/places.ts';
import { INSTALLED_AT } from '../../tools/sandbox/plan.ts';
import { folderWith } from '../cli.ts';

const entriesOf = (root) => [root, ...readdirSync(root, { recursive: true }).map((path) => join(root, path))];

export function setWritable(root, isWritable) {
  for (const path of existsSync(root) ? entriesOf(root) : [])
    chmodSync(path, isWritable ? statSync(path).mode | 0o200 : statSync(path).mode & 0o555);
}

/** Modes do not stop root. This differs after any write, even of a file that is removed again. */
export const stampsOf = (root) =>
  Object.fromEntries(entriesOf(root).map((path) => [path, statSync(path, { bigint: true }).ctimeNs]));

export function packageOf(source, more = {}) {
  const work = folderWith({});
  const [out, planPath, poly] = ['out', 'plan.json', 'poly'].map((name) => join(work, name));
  mkdirSync(dirname(join(poly, INSTALLED_AT)), { recursive: true });
  symlinkSync(process.cwd(), join(poly, INSTALLED_AT));
  const plan = { name: 'shop', source, keyrings: keyringsPath(), node: process.execPath, poly, ...more };
  writeFileSync(planPath, JSON.stringify(plan));
  const env = { out, planPath, HOME: work };
  const { status, stderr } = spawnSync(process.execPath, ['tools/bootstrap/program-step.js'], {
    env,
    encoding: 'utf8',
  });
  setWritable(out, false);
  onTestFinished(() => setWritable(out, true));
  const bin = join(out, 'bin', plan.name);
  return {
    status,
    stderr,
    out,
    bin,
    folder: join(out, 'share', plan.name),
    command: (...args) => spawnSync(bin, args, { cwd: work, encoding: 'utf8' }),
  };
}

/** Starts a server, and gives the first line of its log. */
export async function serving(program, args, options = {}) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const [closed, errors] = [once(child, 'close'), child.stderr.toArray()];
  onTestFinished(() => void child.kill('SIGKILL'));
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), closed.then(() => [])]);
  if (!line) throw new Error(`${program} did not start: ${(await errors).join('')}`);
  return { ...JSON.parse(line), stop: async () => child.kill('SIGTERM') && (await closed)[0] };
}

/** Every row of every table. */
export async function contentsOf(store) {
  const database = await openDatabase('.', store, { mustExist: true });
  const contents = {};
  for (const table of await database.tables(database.reader))
    contents[table] = (await database.reader.all(`SELECT * FROM ${table}`)).map((row) => JSON.stringify(row)).sort();
  await database.close();
  return contents;
}
