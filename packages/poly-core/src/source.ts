import type { Diagnostic, Problem } from './result.ts';

export interface Source {
  readonly file: string;
  readonly text: string;
}

export const LINE_BREAK = /\r\n|\r|\n/;

/** Makes the function that gives each problem of one source its lines and columns. */
export function locator({ file, text }: Source): (problem: Problem) => Diagnostic {
  const starts = [
    0,
    ...Array.from(text.matchAll(new RegExp(LINE_BREAK, 'g')), ({ 0: { length }, index }) => index + length),
  ];
  const position = (offset: number): readonly [line: number, column: number] => {
    const line = starts.findLastIndex((start) => start <= offset);
    const before = text.slice(starts[line], offset);
    return [line + 1, before.length - (before.match(/[\udc00-\udfff]/g)?.length ?? 0) + 1];
  };
  return ({ code, subject = '', span, ...rest }) => {
    const [line, column] = position(span.start);
    const [endLine, endColumn] = position(span.end);
    return { code, subject, file, line, column, endLine, endColumn, ...rest };
  };
}
