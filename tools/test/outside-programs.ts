import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { describe, it } from 'vitest';

const isOnPath = (program) =>
  (process.env.PATH ?? '').split(delimiter).some((dir) => existsSync(resolve(dir, program)));

/** A suite that needs programs besides Node. Without them it is skipped by name, and under CI it fails. */
export function describeWith(programs: readonly string[], name: string, suite: () => void): void {
  const missing = programs.filter((program) => !isOnPath(program));
  if (missing.length === 0) {
    describe(name, suite);
    return;
  }
  const reason = `"${name}" needs ${missing.join(', ')} on PATH`;
  if (process.env.CI) {
    it(name, () => {
      throw new Error(`${reason}, and under CI no suite may be skipped`);
    });
    return;
  }
  // Not `console`, whose output vitest may hold back.
  process.stderr.write(`SKIPPED: ${reason}\n`);
  it.skip(reason, suite);
}
