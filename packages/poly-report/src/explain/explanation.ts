export interface Explanation {
  /** One line, with no full stop. */
  readonly title: string;
  /** Sentences, with code between backticks. */
  readonly meaning: string;
  readonly fix: string;
  /** A program and its fix as one diff: each line starts with `-`, `+` or a space. Null where no program can cause it. */
  readonly example: string | null;
  /** Where the example is a policy, the program that it governs. */
  readonly governs?: string;
  /** Options of `poly check` that the example and its fix are run with. */
  readonly options?: string;
}

export interface Example {
  readonly failing: string;
  readonly fixed: string;
}

const linesOf = (diff: string): string[] => diff.replace(/^\n/, '').split('\n');

export function exampleOf(diff: string): Example {
  const without = (mark: string): string =>
    linesOf(diff)
      .filter((line) => !line.startsWith(mark))
      .map((line) => `${line.slice(1)}\n`)
      .join('');
  return { failing: without('+'), fixed: without('-') };
}
