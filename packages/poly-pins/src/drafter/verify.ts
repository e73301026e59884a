import { targetOf } from '../files/disk.ts';
import { BadFile, requirePinned, sha256OfOpen, withOpenFile } from '../launch/open-file.ts';
import type { Problem } from '../problem.ts';
import { type DrafterPin, PIN_COMMAND } from './pin-file.ts';

/** What would stop a launch now. */
export function checkDrafter({ program, interpreter }: DrafterPin): Problem[] {
  return [program, interpreter ?? []].flat().flatMap((file): Problem[] => {
    try {
      requirePinned(file, withOpenFile(file.path, sha256OfOpen));
      return [];
    } catch (error) {
      if (!(error instanceof BadFile)) throw error;
      const message = `${error.message.slice(file.path.length + 1)}; if that is your doing, run: ${PIN_COMMAND}`;
      return [{ kind: targetOf(file.path) ? 'changed' : 'missing', path: file.path, message }];
    }
  });
}
