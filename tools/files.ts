// The first Nix step runs this before there is any node_modules, so it imports nothing of Poly's.
import { createHash } from 'node:crypto';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const sha256 = (data: Uint8Array | string): string => createHash('sha256').update(data).digest('hex');

export const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

export function readJson<Shape>(path: string): Shape {
  const text = readFileSync(path, 'utf8');
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${path} is not valid JSON: ${(error as Error).message}`);
  }
}

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Everything but folders, as relative paths with `/`, in an order that no locale changes. */
export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) =>
      entry.isDirectory() ? filesUnder(join(folder, entry.name)).map((path) => `${entry.name}/${path}`) : [entry.name],
    )
    .sort(byBytes);
}

/** What `sha256sum` prints for the files under a folder. */
export const checksumsOf = (folder: string): string =>
  filesUnder(folder)
    .map((path) => `${sha256(readFileSync(join(folder, path)))}  ${path}\n`)
    .join('');

/** in-toto's `dirHash`. */
export const dirHash = (folder: string): string => sha256(checksumsOf(folder));

export const isExecutable = (path: string): boolean => (statSync(path).mode & 0o100) !== 0;

/** Makes the folders above the file, and gives it a mode that the umask has no say in. */
export function writeFile(path: string, data: Uint8Array | string, { executable = false } = {}): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, data);
  chmodSync(path, executable ? 0o755 : 0o644);
}

/** Copies a file or a folder, through links. Unlike `cpSync`, it makes a writable copy of a read-only store path. */
export function copy(from: string, to: string): void {
  if (statSync(from).isDirectory()) for (const name of readdirSync(from)) copy(join(from, name), join(to, name));
  else writeFile(to, readFileSync(from), { executable: isExecutable(from) });
}

/** Removes read-only folders too, such as those of a Nix store. */
export function remove(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    chmodSync(path, 0o700);
    for (const name of readdirSync(path)) remove(join(path, name));
  }
  rmSync(path, { recursive: true, force: true });
}

export function withTemporaryFolder<Result>(use: (folder: string) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), 'poly-'));
  try {
    return use(folder);
  } finally {
    remove(folder);
  }
}
