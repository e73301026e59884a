// Most cases of a log repeat a few sequences of activities, so the miners work on each sequence once.
import { type CompactLog, caseCount, traceOf } from '@poly-lang/mine/shared';

export interface Variant {
  readonly trace: Uint16Array;
  /** How many cases have it. */
  readonly weight: number;
}

const sameTrace = (a: Uint16Array, b: Uint16Array): boolean =>
  a.length === b.length && a.every((activity, at) => activity === b[at]);

export function variantsOf(log: CompactLog, includes: (at: number) => boolean = () => true): Variant[] {
  const byHash = new Map<number, { trace: Uint16Array; weight: number }>();
  for (let at = 0; at < caseCount(log); at++) {
    if (!includes(at)) continue;
    const trace = traceOf(log, at);
    let hash = 0;
    for (let step = 0; step < trace.length; step++)
      hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + trace[step] + 1;
    hash >>= 2;
    let known = byHash.get(hash);
    while (known && !sameTrace(known.trace, trace)) known = byHash.get(++hash);
    if (known) known.weight++;
    else byHash.set(hash, { trace, weight: 1 });
  }
  return [...byHash.values()];
}

export const totalWeight = (variants: readonly Variant[]): number =>
  variants.reduce((sum, { weight }) => sum + weight, 0);
