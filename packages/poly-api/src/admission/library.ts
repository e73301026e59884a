// Admission in the library. Its code is loaded at the first call, so a program that only runs a build does not pay for it.
import type {
  AcceptOptions,
  AdmitOptions,
  AdmitResult,
  BuildOptions,
  BuildResult,
  VerifyOptions,
  VerifyResult,
} from './results.ts';

export type * from './results.ts';

/** Checks a project afresh and writes `build/`, as `poly build` does. Rejects with `Failure` if `poly.json` is wrong. */
export async function build(dir = '.', options: BuildOptions = {}): Promise<BuildResult> {
  return (await (await import('./admit.ts')).buildProject(dir, options)).result;
}

/** Builds a project and signs `poly.cert`, as `poly admit` does. A program that is not admitted is a result: see `admitted`. */
export async function admit(dir = '.', options: AdmitOptions = {}): Promise<AdmitResult> {
  return (await (await import('./admit.ts')).admitProject(dir, options)).result;
}

/** Signs an acceptance of each of these objections to the present build, as `poly accept` does. */
export async function accept(dir: string, options: AcceptOptions): Promise<BuildResult> {
  return (await (await import('./admit.ts')).acceptObjections(dir, { ...options })).result;
}

/** Whether a project is what a person admitted, as `poly verify` says it. */
export async function verify(dir = '.', options: VerifyOptions = {}): Promise<VerifyResult> {
  return (await import('./verify.ts')).verifyProject(dir, options);
}
