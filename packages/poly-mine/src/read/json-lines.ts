import { isObject } from '@poly-lang/core';
import { jsonOrNothing } from '@poly-lang/pins/files';
import type { Collector } from './collector.ts';
import { findRoles, type Roles } from './columns.ts';
import { excerpt, LogFault } from './faults.ts';
import { FlatRecord } from './flat-record.ts';
import { type LedgerReader, ledgerReader } from './ledger-export.ts';
import { eventOf, isOrdinaryField } from './table.ts';

const LINE_LETTERS_MAX = 2 ** 24;

const STRING_OR_ODD_NUMBER = /"(?:[^"\\]|\\.)*"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])|\bNaN\b|-?\bInfinity\b/g;

async function eachLine(pieces: AsyncIterable<string>, onLine: (text: string, line: number) => void): Promise<void> {
  let [rest, line] = ['', 0];
  for await (const piece of pieces) {
    const lines = piece.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const text of lines) onLine(text, ++line);
    if (rest.length > LINE_LETTERS_MAX)
      throw new LogFault(line + 1, 'this line is over 16 MiB long. Put each event on a line of its own.');
  }
  onLine(rest, line + 1);
}

/** A long id would lose digits as a number, and Python writes `NaN` for a missing value. */
const withOddNumbersQuoted = (text: string): string =>
  text.replace(STRING_OR_ODD_NUMBER, (token) =>
    token.startsWith('"') ? token : token === 'NaN' ? 'null' : `"${token}"`,
  );

export async function readJsonLines(pieces: AsyncIterable<string>, collector: Collector): Promise<Roles | null> {
  const { options, notes } = collector;
  let roles: Roles | null = null;
  let ledger: LedgerReader | null | undefined;
  const record = new FlatRecord(options);

  await eachLine(pieces, (whole, line) => {
    const text = whole.trim();
    if (text === '') return;
    if (text.startsWith('#') || text.startsWith('//')) return notes.add(line, 'passed over as a comment');
    const json = jsonOrNothing(text) ?? jsonOrNothing(withOddNumbersQuoted(text));
    if (!roles && json === undefined && !/[{}]|":/.test(text)) return notes.add(line, 'passed over as a title');
    if (!isObject(json)) return collector.broken(line, `${excerpt(text)} is not one whole JSON object`);
    if (ledger === undefined) ledger = ledgerReader(json, line, collector);
    const fields = ledger ? ledger.recordOf(json, line) : json;
    if (!fields) return;
    if (!record.read(fields) && !ledger) record.read(JSON.parse(withOddNumbersQuoted(text)));
    roles ??= findRoles(record.sample(), options, line);
    const row = collector.add(eventOf(roles, line, record.cell));
    if (row < 0) return;
    for (const slot of record.filled) {
      if (slot.field === undefined)
        slot.field = isOrdinaryField(slot.name, roles, options) ? collector.fields.get(slot.name, line) : null;
      slot.field?.add(row, slot.value, line);
    }
  });
  ledger?.finish();
  return roles;
}
