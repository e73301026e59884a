import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

const { name, files, bin } = JSON.parse(readFileSync('package.json', 'utf8'));

/** npm publishes the first three whatever `files` says. */
export const PUBLISHED: readonly string[] = ['package.json', 'README.md', 'LICENSE', ...files];

/** What `npm install` of the package leaves in a folder, without the time that it takes to pack and unpack. */
export function installIn(folder: string): void {
  const modules = join(folder, 'node_modules');
  for (const path of PUBLISHED) cpSync(path, join(modules, name, path), { recursive: true, dereference: true });
  mkdirSync(join(modules, '.bin'));
  chmodSync(join(modules, name, bin.poly), 0o755);
  symlinkSync(join('..', name, bin.poly), join(modules, '.bin/poly'));
}
