import { join } from 'node:path';
import { namesIn } from '../files/disk.ts';
import type { Problem } from '../problem.ts';
import type { PartResult, Subject } from './part.ts';
import { STDLIB, STDLIB_PIN } from './stdlib.ts';
import { TOOLCHAIN_PINS } from './toolchain.ts';

const PINS_OF_OTHER_PARTS: readonly string[] = [STDLIB, STDLIB_PIN, TOOLCHAIN_PINS];

/** Poly starts no program, so it pins none. Whatever else comes to be in pins/ must not pass unread. */
export function checkChildTools({ root }: Subject): PartResult {
  const problems = namesIn(join(root, 'pins'))
    .filter((name) => !name.startsWith('.') && !PINS_OF_OTHER_PARTS.includes(`pins/${name}`))
    .map(
      (name): Problem => ({
        kind: 'unchecked',
        path: `pins/${name}`,
        message: 'is not a pin that this Poly can check',
      }),
    );
  const summary =
    problems.length > 0 ? 'pins/ holds more than this Poly knows' : 'none: this Poly starts no other program';
  return { summary, problems };
}
