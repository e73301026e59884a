// What watch mode and the language server share with `poly check` and `poly fmt`.
export { type CheckLimits, limitsFlags, progressLine } from './commands/check-flags.ts';
export { settingsFlag } from './commands/flags.ts';
export { pair as pairPolicies } from './commands/policy-check.ts';
export { environmentFor } from './environment.ts';
export { withLineEndsOf } from './rewrite.ts';
