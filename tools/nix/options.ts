import { resolve } from 'node:path';
import { pinnedToolchain } from './flake.ts';
import { defaultStore, type Store, storeIn } from './store.ts';

/** The options that `npm run nix` and `npm run release` share. */
export const SHARED_OPTIONS = {
  from: { type: 'string' },
  store: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

export const SHARED_HELP = `  --from FOLDER      take the inputs from an export, and use no network
  --store FOLDER     use a Nix store in this folder`;

/** A path as the user meant it: npm runs scripts from the project's root, wherever the command was typed. */
export const userPath = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);

export function readSharedOptions({ from, store }: { from?: string; store?: string }): { from?: string; store: Store } {
  // A system with no pins should hear that first, and not be told to install Nix.
  pinnedToolchain();
  return { from: from && userPath(from), store: store ? storeIn(userPath(store)) : defaultStore() };
}

export function withUsage<Parsed>(usage: string, parse: () => Parsed): Parsed {
  try {
    return parse();
  } catch (error) {
    throw new Error(`${(error as Error).message.split('. ')[0]}\n\n${usage}`);
  }
}
