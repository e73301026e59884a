import type { Budget } from '../search/budget.ts';

export interface TruthTable {
  readonly note: (probe: number, state: number) => void;
  readonly holds: (probe: number, state: number) => boolean;
}

/** One bit for each probe in each state, all false at first. */
export function truthTable(budget: Budget, states: number, probes: number): TruthTable {
  const bytesPerState = (probes + 7) >> 3;
  const bits = budget.allocate(Uint8Array, states * bytesPerState);
  return {
    note(probe, state) {
      bits[state * bytesPerState + (probe >> 3)] |= 1 << (probe & 7);
    },
    holds: (probe, state) => (bits[state * bytesPerState + (probe >> 3)] & (1 << (probe & 7))) !== 0,
  };
}
