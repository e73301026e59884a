// Nix's hash of a folder of plain files: the SHA-256 of its serialisation as a Nix archive.
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readInPieces } from './disk.ts';
import { byBytes } from './paths.ts';

export function narHashOf(root: string, isExecutable: (path: string) => boolean): string {
  const hash = createHash('sha256');
  const field = (size: number, writeBytes: () => void): void => {
    const length = Buffer.alloc(8);
    length.writeBigUInt64LE(BigInt(size));
    hash.update(length);
    writeBytes();
    hash.update(Buffer.alloc((8 - (size % 8)) % 8));
  };
  const words = (...texts: string[]): void => {
    for (const text of texts) field(Buffer.byteLength(text), () => hash.update(text));
  };
  const file = (path: string): void => {
    words('(', 'type', 'regular', ...(isExecutable(path) ? ['executable', ''] : []), 'contents');
    field(lstatSync(join(root, path)).size, () => readInPieces(join(root, path), (piece) => hash.update(piece)));
    words(')');
  };
  const folder = (prefix: string): void => {
    words('(', 'type', 'directory');
    for (const entry of readdirSync(join(root, prefix), { withFileTypes: true }).sort((a, b) =>
      byBytes(a.name, b.name),
    )) {
      words('entry', '(', 'name', entry.name, 'node');
      if (entry.isDirectory()) folder(`${prefix}${entry.name}/`);
      else file(prefix + entry.name);
      words(')');
    }
    words(')');
  };
  words('nix-archive-1');
  folder('');
  return `sha256-${hash.digest('base64')}`;
}
