import type { ConfigurationDescription, Module, Problem } from '@poly-lang/core';
import type { TypedMachine } from '../types/tree.ts';

export interface TypedConfiguration {
  readonly description: ConfigurationDescription;
}

export interface Expansion {
  /** To be typed in place of the one that was parsed. Each configuration has become one more machine. */
  readonly module: Module;
  readonly problems: readonly Problem[];
  /** Tells those machines apart from the program's own, once all are typed without an error. */
  readonly finish: (typed: readonly TypedMachine[]) => {
    readonly machines: readonly TypedMachine[];
    readonly configurations: readonly TypedConfiguration[];
  };
}

export function expandConfigurations(module: Module): Expansion {
  return { module, problems: [], finish: (machines) => ({ machines, configurations: [] }) };
}
