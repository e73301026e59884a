/**
 * The pattern is tried on the tokens around a problem. Each has a space on both sides, a string is `""`, and `▸` marks
 * the one that is blamed: ` n ' ▸+ = 1 `. In the hint, `$1` is the pattern's first group.
 */
export type Habit = readonly [pattern: RegExp, hint: string];

export interface Habits {
  /** Of the problems that these may explain. */
  readonly message: RegExp;
  readonly habits: readonly Habit[];
  /** Set where the patterns fit a misspelt name too, so that a `did you mean` is the better guess. */
  readonly unlessMisspelt?: true;
  /** For such a problem that fits no habit and has no hint. */
  readonly otherwise?: string;
}
