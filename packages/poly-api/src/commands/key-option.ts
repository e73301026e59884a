import type { OptionSpec } from './command.ts';

export const KEY: OptionSpec = {
  name: 'key',
  value: 'NAME|FILE',
  help: "The key to sign with (default: $POLY_KEY, or the person's key on this computer)",
};
