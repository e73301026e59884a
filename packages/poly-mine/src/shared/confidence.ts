/** One-sided, at 95%. */
const Z = 1.6448536269514722;

/** Wilson's lower bound on a share, from `hits` of `trials`. */
export function lowerBound(hits: number, trials: number): number {
  if (hits <= 0) return 0;
  const spread = Z * Math.sqrt((hits * (trials - hits)) / trials + (Z * Z) / 4);
  return (hits + (Z * Z) / 2 - spread) / (trials + Z * Z);
}

/** The fewest cases in which a rule that is never broken reaches this bound. */
export function casesNeededFor(confidence: number): number {
  return Math.ceil((Z * Z * confidence) / (1 - confidence));
}
