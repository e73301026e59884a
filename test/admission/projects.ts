import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, vi } from 'vitest';
import { folderWith } from '../cli.ts';

export const REFUND = readFileSync('seeds/refund/refund.poly', 'utf8');

/** Gives each test an empty configuration of its own, which the commands that it starts inherit. */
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
