import type { Code } from './codes.ts';

export interface Finding {
  readonly code: Code;
  /** From the audited folder, with forward slashes. */
  readonly path: string;
  readonly line?: number;
  readonly package?: string;
  readonly version?: string;
  /** Of the bytes that were found or, for a finding about a pin, the pinned one. */
  readonly hash?: string;
  /** Tells apart findings that agree in code, package, version and hash, as two hosts do. */
  readonly detail?: string;
  readonly message: string;
  /** The shortest chain of dependents, from a project to the one that asks for the package. */
  readonly neededBy?: readonly string[];
  /** Where the usual fix for the code does not apply. */
  readonly fix?: string;
}

export interface Unverified {
  readonly path: string;
  readonly reason: string;
}

export interface InstallScript {
  readonly package: string;
  readonly version: string;
  /** Empty where only the lockfile says that there is one. */
  readonly scripts: readonly string[];
}

/** What the parts of an audit gather. */
export interface Tally {
  readonly findings: Finding[];
  readonly unverified: Unverified[];
  readonly installScripts: InstallScript[];
  readonly notes: string[];
  /** What `npm cache add` takes to fetch each archive that is not at hand. */
  readonly missing: Set<string>;
  packagesCompared: number;
  filesCompared: number;
}

export const emptyTally = (): Tally => ({
  findings: [],
  unverified: [],
  installScripts: [],
  notes: [],
  missing: new Set(),
  packagesCompared: 0,
  filesCompared: 0,
});

export const damaged = (path: string, reason: string): Finding => ({
  code: 'input-damaged',
  path,
  message: `cannot be used: ${reason}`,
});
