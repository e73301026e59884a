// The library's options and results, which are also what `--json` prints.
import type { CheckResult } from '@poly-lang/core';
import type { CheckOptions } from '../options.ts';

/** A build is of the program as it is written, and searches all of it: there is no `set` and no `sample`. */
export interface BuildOptions extends Omit<CheckOptions, 'set' | 'sample' | 'seed'> {
  /** Trust the project's development key, and make it and `poly.json` where they are missing. */
  readonly dev?: boolean;
  readonly cwd?: string;
}

export interface AdmitOptions extends BuildOptions {
  /** The name of one of the user's keys, or the path of a key file. */
  readonly key?: string;
  readonly passphrase?: string;
}

export interface AcceptOptions extends AdmitOptions {
  /** The `id` of each objection to accept. */
  readonly ids: readonly string[];
  readonly reason: string;
}

export interface VerifyOptions extends BuildOptions {
  /** Also check and build afresh, in memory, and compare. */
  readonly rebuild?: boolean;
}

/** Something that blocks admission until a person accepts it. */
export interface Objection {
  /** Such as `PL3001:shop.Stock.never-negative`, `gone:shop.Stock.never-negative` or `once-per:payments.refund`. */
  readonly id: string;
  readonly message: string;
  readonly accepted: { readonly by: string; readonly reason: string } | null;
}

export interface BuildResult extends CheckResult {
  /** Whether `build/` is now the build of this program. */
  readonly built: boolean;
  /** Null where something that cannot be accepted is in the way. */
  readonly digest: string | null;
  readonly objections: readonly Objection[];
  /** What a person should know, and blocks nothing. */
  readonly notes: readonly string[];
}

export interface AdmitResult extends BuildResult {
  readonly admitted: boolean;
  readonly signedBy: string | null;
}

export interface VerifyResult {
  readonly verdict: 'CLEAN' | 'FINDINGS' | 'INCONCLUSIVE';
  readonly verified: boolean;
  readonly rebuilt: boolean;
  readonly problems: readonly { readonly path: string; readonly message: string }[];
  /** Null unless its signatures are good. */
  readonly certificate: {
    readonly project: string;
    readonly digest: string;
    readonly signedBy: string;
    readonly poly: string;
    readonly files: readonly string[];
    readonly assumptions: readonly {
      readonly kind: string;
      readonly machine: string;
      readonly subject: string;
      readonly message: string;
    }[];
    readonly acceptances: readonly Objection[];
  } | null;
}
