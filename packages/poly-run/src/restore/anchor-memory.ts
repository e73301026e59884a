import type { AnchorPlace, KeptAnchor } from './anchor-folder.ts';
import { keyFromText, newKeyText, signed } from './runtime-key.ts';

/** For a store that is in memory too, and so is never restored. */
export function anchorsInMemory(): AnchorPlace {
  const key = keyFromText(newKeyText());
  const anchors = new Map<string, KeptAnchor>();
  let written = 0;
  return {
    key,
    read: async () => [...anchors.values()],
    async write(anchor) {
      const file = String(++written);
      anchors.set(file, { ...signed(key, 'anchor', anchor), file });
      return file;
    },
    remove: async (file) => void anchors.delete(file),
  };
}
