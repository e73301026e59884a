// Starts a Nix step: makes a writable checkout of what the step was given, and runs its tool there.
import './plain-errors.js';
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { linkWorkspaces, unpackModules } from './modules.js';

/** @param {string} from @param {string} to */
function copyWritable(from, to) {
  const found = statSync(from);
  if (found.isDirectory()) {
    mkdirSync(to, { recursive: true });
    for (const name of readdirSync(from)) copyWritable(join(from, name), join(to, name));
  } else {
    copyFileSync(from, to);
    chmodSync(to, found.mode | 0o200);
  }
}

const { tool, copies, modules, tarballs } = JSON.parse(readFileSync(process.env.planPath ?? '', 'utf8'));
const root = resolve('poly');
for (const [place, from] of Object.entries(copies)) copyWritable(from, join(root, place));

if (modules) {
  mkdirSync(join(root, 'node_modules'));
  for (const name of readdirSync(join(modules, 'node_modules'))) {
    symlinkSync(join(modules, 'node_modules', name), join(root, 'node_modules', name));
  }
} else {
  // A bundle names the real path of each file in it, so links into the store would change its bytes.
  unpackModules(root, tarballs);
  linkWorkspaces(root);
}

process.env.PATH = dirname(process.execPath);
process.env.HOME = resolve('.');
process.argv.push(`sandbox/${tool}`);
await import(pathToFileURL(join(root, 'tools/run.js')).href);
