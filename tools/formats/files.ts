// All that users keep besides a store.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { create } from 'tar';
import { copy, jsonText, readJson, remove, writeFile } from '../files.ts';
import { library, poly } from './product.ts';
import { programText, projectFiles } from './program.ts';

const BUGGY = `module stock

service machine Stock {
  state { left: -3..3 = 3 }
  action Take(n: 1..2)
  on Take { require left > 0 else reject "empty" left' = left - n }
  invariant never-negative: left >= 0
}
`;

function writeAll(folder: string, files: Record<string, string>): string {
  for (const [path, text] of Object.entries(files)) writeFile(join(folder, path), text);
  return folder;
}

async function admit(dir: string): Promise<void> {
  const { admitted, diagnostics, objections } = await library.admit(dir);
  if (!admitted)
    throw new Error(
      `${dir} is not admitted: ${[...diagnostics, ...objections].map(({ message }) => message).join(' ')}`,
    );
}

/** `first/` is the first admission, and `project/` the second. The keyrings have each kind of change. */
export async function makeProject(root: string): Promise<void> {
  const [first, project] = [writeAll(join(root, 'first'), { 'stock.poly': BUGGY }), join(root, 'project')];
  poly(first, 'init', '--name', 'alice', '--recovery', join(root, 'test-only-keys', 'recovery.json'));
  for (const name of ['helper', 'junior', 'former']) poly(first, 'keys', 'add', name, '--agent');
  poly(first, 'keys', 'claims', 'helper', '--claim', 'role=Clerk');
  poly(first, 'keys', 'revoke', 'former', '--since', 'now');
  const { format } = readJson<{ format: number }>(join(first, 'poly.json'));
  remove(first);
  await admit(writeAll(first, projectFiles(format)));
  copy(first, project);
  writeAll(project, { 'shop.poly': programText(false) });
  const ids = (await library.admit(project)).objections.map(({ id }) => id);
  await library.accept(project, { ids, reason: 'The type says as much.' });
  await admit(project);
}

export function makeRules(root: string): void {
  const rows = Array.from({ length: 60 }, (_, at) => [`${at},Ask,2020-01-01`, `${at},Done,2020-01-02`]);
  writeFile(join(root, 'events.csv'), ['case,activity,time', ...rows.flat(), ''].join('\n'));
  poly(root, 'mine', 'events.csv', '--out', 'mined');
}

export function makeWitnesses(root: string): void {
  const folder = writeAll(join(root, 'witnesses'), { 'stock.poly': BUGGY });
  writeFile(join(folder, 'check.json'), poly(folder, 'check', 'stock.poly', '--json'));
  const input = 'Take(n: 2)\nTake(n: 2)\nsave run.json\n';
  execFileSync(process.execPath, [resolve('dist/poly.js'), 'try', 'stock.poly'], { cwd: folder, input });
}

export function makePins(root: string): void {
  const exception = { code: 'ref-movable', path: 'tools/Dockerfile', reason: 'A tool.', expires: '9999-12-31' };
  const folder = writeAll(join(root, 'pinned'), {
    'package.json': jsonText({ name: 'pinned', private: true }),
    Dockerfile: 'FROM registry.example.com/base:1\n',
    'tools/Dockerfile': 'FROM registry.example.com/tool:1\n',
    'old/Dockerfile': 'FROM registry.example.com/old:1\n',
    'pins/audit.json': jsonText({
      format: 1,
      allowedHosts: ['registry.example.com'],
      exclude: ['old'],
      exceptions: [exception],
    }),
    'package/package.json': jsonText({ name: 'tiny', version: '1.0.0', license: 'MIT' }),
    'package/index.js': 'module.exports = 1;\n',
  });
  poly(folder, 'pins', 'audit', '--write-baseline', 'audit-baseline.json');
  create({ cwd: folder, file: join(folder, 'tiny.tgz'), gzip: true, portable: true, sync: true }, ['package']);
  poly(folder, 'vendor', 'add', 'tiny.tgz', '--why', 'It is small.');
  for (const path of ['package', '.poly', 'vendor/tiny/node_modules']) remove(join(folder, path));

  // It is pinned, and never run. A build's sandbox may have no shell.
  const interpreter = existsSync('/bin/sh') ? '/bin/sh' : process.execPath;
  writeFile(join(folder, 'drafter'), 'exit 1\n', { executable: true });
  copy('pins/profiles/plain.json', join(folder, 'profile.json'));
  poly(folder, 'pins', 'tool', 'drafter', './drafter', '--profile', './profile.json', '--interpreter', interpreter);
}
