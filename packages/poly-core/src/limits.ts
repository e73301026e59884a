/** Past any of these a program is refused with PL0902. docs/diagnostics.md states them. */
export const LIMITS = {
  fileBytes: 1_048_576,
  /** Levels of expressions, blocks and `else if`. Each operator of a chain such as `a && b && c` is one. */
  nesting: 400,
  typeNesting: 64,
  /** Scalars and compounds in one value, in the whole state, and in one action's data. */
  valueParts: 20_000,
  /** Statements and expressions in one machine, with every `for`, quantifier, constant and call written out. */
  unrolledSize: 1_000_000,
  /** Steps offered in one state. */
  offers: 1_000_000,
  /** Scalars in the data of all those steps. */
  offerParts: 16_000_000,
  /** Each offer times the unrolled size of what it runs. This bounds the wait for a timeout or Ctrl-C. */
  workPerState: 1_000_000_000,
  /** Cases looked at to decide whether one machine's `match` statements are exhaustive. */
  matchCases: 5_000_000,
} as const;

/** More than this many static errors in one file are noise. */
export const PROBLEMS_MAX = 100;
