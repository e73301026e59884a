export { checkMachine } from './check-machine.ts';
export {
  analyzeInput,
  checkSources,
  type Examined,
  gather,
  type Input,
  problemsOf,
  refuseUnknownSettings,
  type Task,
  tasksOf,
  withPolicies,
} from './check-sources.ts';
export type { Environment, Progress } from './environment.ts';
export { rowsOf } from './machine/domains.ts';
export { probeOffsets } from './machine/model.ts';
export { judgeRetries, type StandardLibrary } from './properties/retries.ts';
export type { Host, Limits } from './search/budget.ts';
export type { MachineResult } from './subject.ts';
export type { RemoteValidator, Threads } from './validation/pool.ts';
export { prepareValidator, type ValidationJob, Validator } from './validation/validator.ts';
export { describeChanges, describeIntent, describeOffer } from './witness/describe.ts';
export { NOTHING_PENDING, type Pending, requestsOf } from './witness/pending.ts';
