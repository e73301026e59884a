// `build/` is a common name, and other tools may keep files there. Poly replaces and removes only its own.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '@poly-lang/core';
import { escapeIn } from '@poly-lang/pins/files';
import { bindFiles, orFailure, readCertificate, sha256 } from '@poly-lang/trust';
import { cannot, readIfThere, replaceFile } from './disk.ts';
import { CERTIFICATE_PATH } from './places.ts';

/** Lists the rest, as `sha256sum` does. */
const INDEX_PATH = 'build/poly.sha256';

type Files = ReadonlyMap<string, Uint8Array>;
type Listed = readonly [path: string, digest: string];

export function withIndex(outputs: Files): Files {
  const lines = bindFiles(outputs).map(({ name, digest }) => `${digest.sha256}  ${name}\n`);
  return new Map([...outputs, [INDEX_PATH, Buffer.from(lines.join(''))]]);
}

function certified(root: string): Listed[] {
  const read = orFailure(() => readCertificate(String(readIfThere(join(root, CERTIFICATE_PATH)))));
  return read instanceof Failure ? [] : read.body.subject.map(({ name, digest }) => [name, digest.sha256]);
}

/** What earlier builds wrote, as far as the index and the certificate tell. */
function writtenBefore(root: string): Listed[] {
  const lines = String(readIfThere(join(root, INDEX_PATH)) ?? '').matchAll(/^([\da-f]{64}) {2}(.+)$/gm);
  const listed = [...[...lines].map(([, digest, path]): Listed => [path, digest]), ...certified(root)];
  return listed.filter(([path]) => path.startsWith('build/') && !escapeIn(path) && !path.includes('\0'));
}

export function writeBuild(root: string, outputs: Files): void {
  const before = writtenBefore(root);
  const own = new Set([INDEX_PATH, ...before.map(([path]) => path)]);
  for (const [path, bytes] of outputs) {
    if (readIfThere(join(root, path))?.equals(bytes) === false && !own.has(path))
      throw new Failure(
        `${path} is in the way, and Poly did not write it. Move it, or give the program a folder of its own.`,
      );
  }
  for (const [path, digest] of before.filter(([each]) => !outputs.has(each))) {
    const bytes = readIfThere(join(root, path));
    try {
      if (bytes && sha256(bytes) === digest) rmSync(join(root, path));
    } catch (error) {
      throw cannot('write', path, error);
    }
  }
  // The index goes first, so that after a crash it still tells which files are Poly's.
  for (const [path, bytes] of [...outputs].reverse()) replaceFile(join(root, path), bytes);
}
