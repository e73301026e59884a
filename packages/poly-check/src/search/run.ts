/** One step of a run: an offer taken in a state. */
export interface Hop {
  readonly state: number;
  readonly offer: number;
  /** How many hops just before this one are left out. */
  readonly skipped?: number;
}

/** A run can be as long as the search has states, and its hops are objects on a heap that is far smaller. */
const HOPS_MAX = 200_000;

/** Follows links back from `last` until `earlier` gives -1, and returns the hops in order. */
export function traceBack(last: number, earlier: (link: number) => number, hopOf: (link: number) => Hop): Hop[] {
  const hops: Hop[] = [];
  let skipped = 0;
  for (let link = last; earlier(link) >= 0; link = earlier(link)) {
    if (hops.length < HOPS_MAX) hops.push(hopOf(link));
    else skipped++;
  }
  hops.reverse();
  return skipped > 0 ? hops.with(0, { ...hops[0], skipped }) : hops;
}
