import type { Manifest } from '@poly-lang/core';

/** A build whose certificate was verified, with the very bytes that were hashed. */
export interface Certified {
  /** Of the bound paths and their digests, so that two admissions of one build share it. */
  readonly digest: string;
  /** The text of `poly.cert`. */
  readonly certificate: string;
  /** Counts the project's admissions. */
  readonly serial: number;
  /** Every bound file, by its path from the project's root. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  readonly manifest: Manifest;
  /** The kinds whose present `once per` a person accepted as a change, in this admission or an earlier one. */
  readonly oncePerAccepted: readonly string[];
}

/** Verifies a certificate against the current keyrings, and each file against it. `filedAt` is when a store took it. Throws `Failure`. */
export type OpenBuild = (
  certificate: string,
  read: (path: string) => Uint8Array | undefined,
  filedAt?: number,
) => Certified;
