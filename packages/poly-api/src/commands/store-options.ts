import type { OptionSpec } from './command.ts';

/** The project's folder, as the operand of a command that has no other. */
export const DIR = { usage: '[DIR]', min: 0, max: 1 };

export const DIR_OPTION: OptionSpec = { name: 'dir', value: 'DIR', help: "The project's folder (default: this one)" };

export const DEV: OptionSpec = { name: 'dev', help: "Trust the project's development key, for trying things out" };

export const STORE: OptionSpec = {
  name: 'store',
  value: 'URL|FILE',
  help: 'A postgres:// URL (?schema=NAME) or an SQLite file (default: $POLY_STORE, or .poly/store.db)',
};

export const ANCHOR: OptionSpec = {
  name: 'anchor',
  value: 'FOLDER',
  help: 'A lasting folder that is not restored with the store (default: $POLY_ANCHOR, or .poly/anchor)',
};
