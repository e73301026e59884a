import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

export const POLY = resolve('dist/poly.js');

/** The test runner sets these for its own output. */
export const PLAIN_ENV = { ...process.env, FORCE_COLOR: undefined, NO_COLOR: undefined };

export function poly(args, { cwd, env, input } = {}) {
  const options = { cwd, input, env: { ...PLAIN_ENV, ...env }, encoding: 'utf8', maxBuffer: 2 ** 28 };
  const { status, stdout, stderr } = spawnSync(process.execPath, [POLY, ...args], options);
  return { status, stdout, stderr };
}

/** A temporary folder with these files, whose path has a space in it. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'poly check '));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
