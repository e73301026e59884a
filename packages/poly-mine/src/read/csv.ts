import { showCount } from '@poly-lang/core';
import { CsvError, Parser } from 'csv-parse';
import type { Collector } from './collector.ts';
import { findRoles, type Roles } from './columns.ts';
import { findHeader } from './csv-header.ts';
import { LogFault } from './faults.ts';
import type { Field } from './fields.ts';
import { eventOf, isOrdinaryField } from './table.ts';
import { lineBreaksIn } from './text.ts';

const RECORD_BYTES_MAX = 2 ** 24;
const UNCLOSED =
  'a quote opens here and is not closed where its cell ends. Close it, and double any quote inside the cell.';

/** Calls back within the parser, where its counts of lines are those of the record. */
async function eachRecord(
  pieces: AsyncIterable<string>,
  { delimiter, offset, line: firstLine }: ReturnType<typeof findHeader>,
  onRecord: (cells: string[], line: number, spansLines: boolean) => void,
): Promise<void> {
  const parser = new Parser({
    delimiter,
    record_delimiter: '\n',
    trim: true,
    relax_quotes: true,
    relax_column_count: true,
    skip_empty_lines: true,
    max_record_size: RECORD_BYTES_MAX,
  });
  let [linesRead, emptyLines] = [0, 0];
  const nextLine = (): number => firstLine + linesRead + parser.info.empty_lines - emptyLines;
  parser.push = (cells: string[] | null): boolean => {
    if (cells === null) return true;
    const line = nextLine();
    const spansLines = firstLine + parser.info.lines - 1 > line;
    // The parser leaves the opening quote on a cell whose closing quote is out of place.
    if (spansLines && cells.some((cell) => /^"[^"]*\n/.test(cell) && /"[^"\n]*[^"]$|"[^"\n]+"$/.test(cell.slice(1))))
      throw new LogFault(line, UNCLOSED);
    linesRead = line - firstLine + 1 + (spansLines ? lineBreaksIn(cells.join('')) : 0);
    emptyLines = parser.info.empty_lines;
    onRecord(cells, line, spansLines);
    return true;
  };
  const feed = (piece: string | null): Promise<void> =>
    new Promise((resolve, reject) => {
      const done = (error?: Error | null): void => (error ? reject(error) : resolve());
      if (piece === null) parser._flush(done);
      else parser._transform(Buffer.from(piece), 'utf8', done);
    });
  try {
    let toSkip = offset;
    for await (const piece of pieces) {
      await feed(piece.slice(toSkip));
      toSkip = Math.max(0, toSkip - piece.length);
    }
    await feed('\n');
    await feed(null);
  } catch (error) {
    throw error instanceof CsvError ? new LogFault(nextLine(), UNCLOSED) : error;
  }
}

/** A second column of the same name is `name (2)`. */
function distinct(header: readonly string[]): string[] {
  const uses = new Map<string, number>();
  return header.map((cell) => {
    const name = cell.trim().normalize('NFC');
    uses.set(name, (uses.get(name) ?? 0) + 1);
    return name === '' || uses.get(name) === 1 ? name : `${name} (${uses.get(name)})`;
  });
}

const isBlank = (cell: string): boolean => cell.trim() === '';

/** Two stray quotes in one column make a valid cell of all the rows between them. */
function holdsRows(cell: string, delimiter: string, width: number): boolean {
  const lineBreaks = lineBreaksIn(cell);
  return lineBreaks > 0 && cell.split(delimiter).length - 1 === lineBreaks * (width - 1);
}

export async function readCsv(head: string, pieces: AsyncIterable<string>, collector: Collector): Promise<Roles> {
  const { options, notes } = collector;
  const header = findHeader(head, options);
  if (header.titleLine !== null)
    notes.add(header.titleLine, `passed over as a title; the header is on line ${header.line}`);
  collector.pointIsLikely = header.delimiter !== ';';
  let names: string[] | undefined;
  let roles: Roles | undefined;
  let positions = new Map<string, number>();
  let fields: (Field | null)[] = [];
  let width = 0;
  let current: readonly string[] = [];
  const cell = (name: string): string => current[positions.get(name) ?? -1];
  const rolesFrom = (sample: readonly string[]): Roles =>
    findRoles(new Map(names?.map((name, at) => [name, sample[at] ?? ''])), options, header.line);

  await eachRecord(pieces, header, (cells, line, spansLines) => {
    if (cells.every(isBlank)) return;
    if (!names) {
      names = distinct(cells);
      positions = new Map(names.map((name, at) => [name, at]));
      width = names.findLastIndex((name) => name !== '') + 1;
      return;
    }
    if (!roles) {
      const found = rolesFrom(cells);
      fields = names.map((name) =>
        name && isOrdinaryField(name, found, options) ? collector.fields.get(name, line) : null,
      );
      roles = found;
    }
    if (cells.length < width || (cells.length > names.length && !cells.slice(names.length).every(isBlank))) {
      collector.broken(line, `this row has ${showCount(cells.length, 'cell')}, and the header has ${width}`);
      return;
    }
    if (spansLines && cells.some((each) => holdsRows(each, header.delimiter, cells.length)))
      notes.add(line, 'a quoted cell that starts here seems to hold whole rows; if it does, take out its quotes');
    current = cells;
    const event = eventOf(roles, line, cell);
    if (event.activity.trim() === roles.activity && event.case.trim() === roles.case) {
      notes.add(line, 'passed over, because it repeats the header');
      return;
    }
    const row = collector.add(event);
    if (row >= 0) for (let at = 0; at < width; at++) fields[at]?.add(row, cells[at], line);
  });
  return roles ?? rolesFrom([]);
}
