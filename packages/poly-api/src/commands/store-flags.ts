import type { Invocation } from './command.ts';
import { textFlag } from './flags.ts';

export interface StoreFlags {
  readonly dev: boolean;
  readonly store: string | undefined;
  readonly anchor: string | undefined;
}

/** A URL in a variable keeps its password out of the list of processes. */
export const storeFlags = (invocation: Invocation): StoreFlags => ({
  dev: invocation.options.dev === true,
  store: textFlag(invocation, 'store') ?? (process.env.POLY_STORE || undefined),
  anchor: textFlag(invocation, 'anchor') ?? (process.env.POLY_ANCHOR || undefined),
});
