export { checkMachine, type Environment, type MachineResult, type Progress } from './check-machine.ts';
export { checkSources, type Input } from './check-sources.ts';
export type { StandardLibrary } from './properties/retries.ts';
export type { Host, Limits } from './search/budget.ts';
export type { RemoteValidator, Threads } from './validation/pool.ts';
export { prepareValidator, type ValidationJob, Validator } from './validation/validator.ts';
