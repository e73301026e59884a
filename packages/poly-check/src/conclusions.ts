// What has been concluded of one machine or configuration so far. A limit may end its check between any two conclusions.
import type { Problem, PropertyStatus, Witness } from '@poly-lang/core';
import type { TypedMachine } from '@poly-lang/lang';
import { unreachedFinding, vacuity } from './findings.ts';
import type { Premise } from './properties/retries.ts';

export interface Conclusions {
  /** Whose properties these are. For a configuration, that is its watcher. */
  readonly machine: TypedMachine;
  readonly problems: Problem[];
  readonly assumptions: Premise[];
  readonly statuses: PropertyStatus[];
  /** The shortest path of each `reachable` that holds. */
  readonly paths: (Witness | undefined)[];
}

export interface Coverage {
  readonly tested: Uint8Array;
  readonly emitted: ReadonlySet<number>;
  /** What is `cut` has steps whose targets were not explored. What is `sampled` has only some of its states. */
  readonly extent: 'whole' | 'cut' | 'sampled';
}

export function noConclusions(machine: TypedMachine): Conclusions {
  const statuses = machine.description.properties.map((): PropertyStatus => 'unknown');
  return { machine, problems: [], assumptions: [], statuses, paths: [] };
}

export function concludeReached({ statuses, paths }: Conclusions, position: number, path: Witness): void {
  statuses[position] = 'holds';
  paths[position] = path;
}

/** After a finished search. `broken` is the finding against the property, if there is one. */
export function conclude(conclusions: Conclusions, coverage: Coverage, position: number, broken: Problem | null): void {
  const { machine, problems, statuses } = conclusions;
  const { tested, emitted, extent } = coverage;
  const isReachable = machine.description.properties[position].kind === 'reachable';
  const finding = isReachable && extent === 'whole' ? unreachedFinding(machine, position) : broken;
  const canBeVacuous = !isReachable && extent !== 'sampled';
  const problem = finding ?? (canBeVacuous ? vacuity(machine, position, tested[position] === 1, emitted) : null);
  statuses[position] = finding ? 'broken' : problem ? 'vacuous' : extent === 'whole' ? 'holds' : 'unknown';
  if (problem) problems.push(problem);
}

/** Each property that single states and steps could have broken, and did not. */
export function concludeSafety(conclusions: Conclusions, coverage: Coverage): void {
  for (const [position, { kind }] of conclusions.machine.description.properties.entries()) {
    if (kind !== 'path' && kind !== 'liveness' && conclusions.statuses[position] === 'unknown')
      conclude(conclusions, coverage, position, null);
  }
}
