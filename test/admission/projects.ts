import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, vi } from 'vitest';
import { startKeyrings } from '../../packages/poly-api/src/admission/keys.ts';
import { folderWith, PLAIN_ENV, poly as plainPoly } from '../cli.ts';

export const REFUND = readFileSync('seeds/refund/refund.poly', 'utf8');

/** With the environment as it is now, and so with the test's own configuration. The plain one has it as it was at the start. */
export function poly(args, { env, ...options } = {}) {
  const own = Object.keys(PLAIN_ENV)
    .filter((name) => name.startsWith('POLY_'))
    .map((name) => [name, undefined]);
  const { FORCE_COLOR: _force, ...now } = process.env;
  return plainPoly(args, { ...options, env: { ...Object.fromEntries(own), ...now, ...env } });
}

/** Gives each test an empty configuration of its own. */
export function withOwnConfiguration(): void {
  let folder = '';
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'poly owner '));
    for (const name of Object.keys(process.env).filter((each) => each.startsWith('POLY_'))) vi.stubEnv(name, undefined);
    vi.stubEnv('XDG_CONFIG_HOME', folder);
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
}

export const settings = (more = {}) => JSON.stringify({ format: 1, project: 'shop', ...more }, null, 2);

export const project = (program = REFUND, more = {}, files = {}) =>
  folderWith({ 'main.poly': program, 'poly.json': settings(more), ...files });

export const read = (root, path) => readFileSync(join(root, path), 'utf8');

export function edit(root, path, from, to) {
  const [before, after] = [read(root, path), read(root, path).replace(from, to)];
  if (before === after) throw new Error(`${path} has no ${from}`);
  writeFileSync(join(root, path), after);
}

export function filesOf(root) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => statSync(join(root, path)).isFile());
  return Object.fromEntries(paths.sort().map((path) => [path, read(root, path)]));
}

export const statementOf = (root) => JSON.parse(Buffer.from(JSON.parse(read(root, 'poly.cert')).payload, 'base64'));

export const PASSPHRASE = 'correct horse';

/** Starts the keyrings with alice, who then signs unless a test says otherwise. */
export async function startAsAlice(): Promise<void> {
  vi.stubEnv('POLY_PASSPHRASE', PASSPHRASE);
  await startKeyrings(() => 'alice');
}

export const STOCK = `module shop
const MOST = 3
const UNUSED = 1
def within(n: 0..9): bool = n <= MOST
service machine Stock {
  state { left: 0..3 = 3 }
  action Take()
  effect ship(order: 0..3) {
    kind "orders.ship" labels { egress:external } class reversible
    targets { egress: "https://ship.example.com/v1" }
  }
  on Take { require left > 0 else reject "empty" left' = left - 1 emit ship(order: left) }
  invariant bounded: within(left)
}
`;
