export type { Scenario } from './format.ts';
export { jsonFault } from './json-fault.ts';
export { readScenario } from './read.ts';
export { type Heard, type Outcome, runScenario, type Unmet } from './run.ts';
export { ScenarioError } from './shapes.ts';
