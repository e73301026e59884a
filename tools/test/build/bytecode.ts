import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../files.ts';
import { bytecodeOf } from '../../product/precompile.ts';

/** The checksums that another Node's build would have, had the Node that runs the tests made its bytecode. */
export function underThisNode(checksums: string, dist: string): string {
  const theirs = sha256(readFileSync(join(dist, 'check-command.bytecode')));
  const ours = sha256(bytecodeOf(readFileSync(join(dist, 'check-command.js'), 'utf8')));
  const pins = readFileSync(join(dist, 'pins.json'), 'utf8');
  return checksums.replace(theirs, ours).replace(sha256(pins), sha256(pins.replace(theirs, ours)));
}
