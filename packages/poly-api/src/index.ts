export type {
  Assumption,
  Checked,
  CheckResult,
  Code,
  Diagnostic,
  Json,
  JsonObject,
  PropertyStatus,
  Reliance,
  Verdict,
  Witness,
  WitnessIntent,
  WitnessStep,
} from '@poly-lang/core';
export { Failure, UsageError } from '@poly-lang/core';
export * from '@poly-lang/run/handlers';
export * from './admission/library.ts';
export { check, checkSource } from './check.ts';
export type { CheckOptions, CheckProgress } from './options.ts';
