// Finds the header of a CSV file, below any title, and with it the delimiter.
import { parse } from 'csv-parse/sync';
import { columnFor } from './columns.ts';
import type { ReadOptions } from './log.ts';

export interface Header {
  readonly delimiter: string;
  readonly line: number;
  /** Where it starts in the text. */
  readonly offset: number;
  /** The first line above it that holds anything. */
  readonly titleLine: number | null;
}

const DELIMITERS = [',', ';', '\t', '|'];
const LINES_SEARCHED = 50;
const EXCEL_HINT = /^"?sep=(.)"?\s*$/i;

function cellsOf(lines: readonly string[], at: number, delimiter: string): string[] {
  try {
    return parse(lines.slice(at, at + 4).join('\n'), { delimiter, trim: true, relax_quotes: true, to: 1 })[0] ?? [];
  } catch {
    return [];
  }
}

/** The first line that names the most of case, activity and time; of those that name none, the widest. */
export function findHeader(head: string, options: ReadOptions): Header {
  const lines = head.split('\n', LINES_SEARCHED);
  const hinted = EXCEL_HINT.exec(lines[0])?.[1];
  let best = { at: 0, delimiter: ',', score: -1 };
  for (const [at, line] of lines.entries()) {
    for (const delimiter of hinted ? [hinted] : DELIMITERS) {
      if (!line.includes(delimiter)) continue;
      const cells = cellsOf(lines, at, delimiter);
      const known = (['case', 'activity', 'time'] as const).filter((role) => columnFor(role, cells, options)).length;
      const width = cells.filter(Boolean).length;
      // One usual name could be a value, as `start` is an activity.
      const score = known >= 2 ? known * 10_000 : width;
      if (score > best.score && (best.score < 10_000 || known === 3)) best = { at, delimiter, score };
    }
    if (best.score === 30_000) break;
  }
  const above = lines.slice(0, best.at);
  const title = above.findIndex((line) => /[^\s,;|"]/.test(line) && !EXCEL_HINT.test(line));
  return {
    delimiter: best.delimiter,
    line: best.at + 1,
    offset: above.reduce((sum, line) => sum + line.length + 1, 0),
    titleLine: title < 0 ? null : title + 1,
  };
}
