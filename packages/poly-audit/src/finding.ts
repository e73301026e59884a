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

const FIXES = [
  [/cannot be read/, 'Give this user the right to read it.'],
  [/conflict marker/, 'Finish the merge; for a lockfile, have the package manager write it again.'],
  [/unknown lockfile version/, 'Have the package manager write a version that Poly reads, or use a newer Poly.'],
  [/leads out of the project/, 'Audit a folder that holds its target too, or put the file itself here.'],
] as const;

export const damaged = (path: string, reason: string): Finding => ({
  code: 'input-damaged',
  path,
  message: `cannot be used: ${reason}`,
  fix: FIXES.find(([cause]) => cause.test(reason))?.[1],
});
