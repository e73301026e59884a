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
export * from '@poly-lang/run/public';
export * from './admission/library.ts';
export type * from './advice/calls.ts';
export { check, checkSource } from './check.ts';
export * from './ledger/library.ts';
export { load } from './load.ts';
export type { CheckOptions, CheckProgress } from './options.ts';
export type * from './people/calls.ts';
export type {
  AnyProgram,
  CallerRuntime,
  DispatchOptions,
  Duration,
  EventsOptions,
  InstanceId,
  LoadOptions,
  Runtime,
  WaitOptions,
} from './running/runtime.ts';
export type * from './upgrade/result.ts';
