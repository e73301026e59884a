// ruff and mypy on packages/poly-py, at pinned versions from conda-forge. `--write` fixes what ruff can.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { remove, sha256, writeFile } from './files.ts';
import { run } from './programs.ts';

const TOOLS = ['python=3.11.17', 'ruff=0.16.9', 'mypy=2.3.0'];

const { write } = parseArgs({ options: { write: { type: 'boolean' } } }).values;
const folder = resolve('node_modules/.cache/poly-python', sha256(TOOLS.join()).slice(0, 12));
// Written last, so that an install that was cut short is made again.
const installed = join(folder, 'installed');

if (!existsSync(installed)) {
  console.error(`Installing ${TOOLS.join(', ')}, through micromamba`);
  remove(folder);
  const from = ['--override-channels', '--channel', 'conda-forge'];
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', folder, ...from, ...TOOLS]);
  writeFile(installed, '');
}

const options = { cwd: 'packages/poly-py', show: true };
const ruff = (...args: string[]): string => run(join(folder, 'bin/ruff'), [...args, '--no-cache'], options);

if (write) ruff('format');
ruff('check', ...(write ? ['--fix'] : []));
ruff('format', ...(write ? [] : ['--check']));
run(join(folder, 'bin/python'), ['-m', 'mypy', '--strict', '--cache-dir', join(folder, 'mypy-cache')], options);
