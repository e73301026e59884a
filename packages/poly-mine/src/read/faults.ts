import { clipped, showNumber } from '@poly-lang/core';

/** The log cannot be read. The message names the cause and the fix, and gets the file's name further up. */
export class LogFault extends Error {
  readonly line: number | null;

  constructor(line: number | null, message: string) {
    super(message);
    this.line = line;
  }
}

const EXCERPT_LETTERS_MAX = 60;

export const excerpt = (text: string): string => `\`${clipped(text, EXCERPT_LETTERS_MAX)}\``;

/** Says each thing once, with the first line that it is true of. */
export class Notes {
  readonly #seen = new Map<string, { line: number | null; count: number }>();

  add(line: number | null, text: string, count = 1): void {
    const known = this.#seen.get(text);
    if (known) known.count += count;
    else this.#seen.set(text, { line, count });
  }

  list(): string[] {
    return [...this.#seen].map(([text, { line, count }]) =>
      line === null ? text : `line ${line}${count > 1 ? ` and ${showNumber(count - 1)} more` : ''}: ${text}`,
    );
  }
}
