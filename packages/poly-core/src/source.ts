import type { Diagnostic, Problem } from './result.ts';

export interface Source {
  readonly file: string;
  readonly text: string;
}

export const LINE_BREAK = /\r\n|\r|\n/;

function position(text: string, offset: number): readonly [line: number, column: number] {
  const lines = text.slice(0, offset).split(LINE_BREAK);
  return [lines.length, [...lines[lines.length - 1]].length + 1];
}

export function locate({ file, text }: Source, { code, subject = '', span, ...rest }: Problem): Diagnostic {
  const [line, column] = position(text, span.start);
  const [endLine, endColumn] = position(text, span.end);
  return { code, subject, file, line, column, endLine, endColumn, ...rest };
}
