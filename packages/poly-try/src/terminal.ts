// Reads lines until the input ends, from a person or from a pipe.
import { createInterface } from 'node:readline';
import { Failure, printable, UsageError } from '@poly-lang/core';
import { completions, greeting, type Prompt, respond } from './prompt.ts';

export interface Streams {
  readonly input: NodeJS.ReadableStream & { readonly isTTY?: boolean };
  readonly output: NodeJS.WritableStream & { readonly isTTY?: boolean };
}

const MARK = '> ';

/** Gives the errors that nobody was there to see and mend: those of piped lines. */
export async function converse(prompt: Prompt, { input, output }: Streams): Promise<(UsageError | Failure)[]> {
  const isPerson = input.isTTY === true;
  const say = (lines: readonly string[]): boolean => output.write(lines.map((line) => `${line}\n`).join(''));
  const errors: (UsageError | Failure)[] = [];
  say(greeting(prompt));
  const reader = createInterface({
    input,
    output: isPerson ? output : undefined,
    terminal: isPerson && output.isTTY === true,
    prompt: MARK,
    crlfDelay: Number.POSITIVE_INFINITY,
    completer: (start: string) => [completions(prompt, start).map(printable), start],
  });
  // Ctrl-C drops the line that is being typed, and on an empty one leaves.
  reader.on('SIGINT', () => (reader.line === '' ? reader.close() : reader.write(null, { ctrl: true, name: 'u' })));
  let isOpen = true;
  reader.on('close', () => {
    isOpen = false;
  });
  if (isPerson) reader.prompt();
  for await (const line of reader) {
    if (!isPerson && line.trim() !== '') say(['', MARK + printable(line.trim())]);
    try {
      const lines = respond(prompt, line);
      if (lines === null) break;
      say(lines);
    } catch (error) {
      if (!(error instanceof UsageError || error instanceof Failure)) throw error;
      say([prompt.paint(error.message, 'red')]);
      if (!isPerson) errors.push(error);
    }
    if (isPerson && isOpen) reader.prompt();
  }
  reader.close();
  say(['']);
  return errors;
}
