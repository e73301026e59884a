// The pieces of text that the commands share. Every cell is made printable here.
import { printable, showNumber, type Verdict } from '@poly-lang/core';
import type { Problem } from './problem.ts';

const PROBLEMS_SHOWN_MAX = 200;
const COLOR_CODES = { CLEAN: 32, FINDINGS: 31, REFUSED: 31, INCONCLUSIVE: 33, UNDERPOWERED: 33 } as const;

export function tableLines(rows: readonly (readonly string[])[], indent = ''): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  return cells.map((row) => (indent + row.map((cell, at) => cell.padEnd(widths[at])).join('  ')).trimEnd());
}

/** What ends a list that was cut short. `what` names the things, where the list does not. */
export const moreLines = (hidden: number, what?: string): string[] =>
  hidden > 0 ? [`  and ${showNumber(hidden)} more${what ? ` ${what}` : ''}, which --json lists`] : [];

export function problemLines(problems: readonly Problem[]): string[] {
  const rows = problems.slice(0, PROBLEMS_SHOWN_MAX).map(({ kind, path, message }) => [kind, `${path} ${message}`]);
  return [...tableLines(rows, '  '), ...moreLines(problems.length - rows.length)];
}

export function verdictLine(verdict: Verdict, meaning: string, color: boolean): string {
  return `${color ? `\x1b[1;${COLOR_CODES[verdict]}m${verdict}\x1b[0m` : verdict}: ${printable(meaning)}`;
}

export function paragraphs(...blocks: (readonly string[])[]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}

export function fetchLines(command: string | null): string[] {
  return command === null
    ? []
    : ['To fetch the tarballs (or pass --from FOLDER if you have them):', `  ${printable(command)}`];
}
