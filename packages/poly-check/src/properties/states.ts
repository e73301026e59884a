// The properties that are judged of one state, for a machine or a configuration.
import type { PropertyDescription } from '@poly-lang/core';

/**
 * `firstProbes` says where each property's probes start. Notes in `tested` each property that the state puts to the test,
 * and calls `onSight` for an invariant that is false there and a `reachable` that is true.
 */
export function judgeState(
  properties: readonly PropertyDescription[],
  firstProbes: readonly number[],
  truths: Uint8Array,
  tested: Uint8Array,
  onSight: (property: number) => void,
): void {
  for (let property = 0; property < properties.length; property++) {
    const { kind } = properties[property];
    const first = firstProbes[property];
    if (kind === 'invariant') {
      if (truths[first] !== 2) tested[property] = 1;
      if (truths[first] === 0) onSight(property);
    } else if (kind === 'reachable') {
      if (truths[first] !== 0) onSight(property);
    } else if (tested[property] === 0) {
      // The one probe of a `never`, and the first of each pair of a liveness property.
      for (let probe = first; probe < firstProbes[property + 1]; probe += 2) tested[property] |= truths[probe];
    }
  }
}
