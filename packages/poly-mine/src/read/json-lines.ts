import type { Json, JsonObject } from '@poly-lang/core';
import type { Collector } from './collector.ts';
import { findRoles, type Roles } from './columns.ts';
import { excerpt, LogFault } from './faults.ts';
import { eventOf, isOrdinaryField } from './table.ts';

const LINE_LETTERS_MAX = 2 ** 24;
const NESTING_MAX = 8;
const STRING_OR_ODD_NUMBER = /"(?:[^"\\]|\\.)*"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])|\bNaN\b|-?\bInfinity\b/g;

type Flat = Map<string, string | number>;

const isObject = (json: Json | undefined): json is JsonObject =>
  typeof json === 'object' && json !== null && !Array.isArray(json);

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

function parsed(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `{ "data": { "cents": 5 } }` has the field `data.cents`. Gives false if a number may have lost digits. */
function flatten(object: JsonObject, prefix: string, depth: number, into: Flat, collector: Collector): boolean {
  let isExact = true;
  for (const key in object) {
    const [name, value] = [prefix + key, object[key]];
    if (typeof value === 'string') into.set(name, value);
    else if (typeof value === 'number') {
      into.set(name, value);
      isExact &&= Math.abs(value) <= Number.MAX_SAFE_INTEGER;
    } else if (typeof value === 'boolean') into.set(name, String(value));
    else if (value !== null) {
      if (collector.options.keepsText?.(name)) into.set(name, JSON.stringify(value));
      if (isObject(value) && depth < NESTING_MAX)
        isExact = flatten(value, `${name}.`, depth + 1, into, collector) && isExact;
    }
  }
  return isExact;
}

/** A long id would lose digits as a number, and Python writes `NaN` for a missing value. */
const withOddNumbersQuoted = (text: string): string =>
  text.replace(STRING_OR_ODD_NUMBER, (token) =>
    token.startsWith('"') ? token : token === 'NaN' ? 'null' : `"${token}"`,
  );

export async function readJsonLines(pieces: AsyncIterable<string>, collector: Collector): Promise<Roles | null> {
  const { options, notes } = collector;
  let roles: Roles | null = null;
  let flat: Flat = new Map();
  const cell = (name: string): string => String(flat.get(name) ?? '');

  await eachLine(pieces, (whole, line) => {
    const text = whole.trim();
    if (text === '') return;
    if (text.startsWith('#') || text.startsWith('//')) return notes.add(line, 'passed over as a comment');
    const json = parsed(text) ?? parsed(withOddNumbersQuoted(text));
    if (!isObject(json)) return collector.broken(line, `${excerpt(text)} is not one whole JSON object`);
    flat = new Map();
    if (!flatten(json, '', 1, flat, collector)) flatten(JSON.parse(withOddNumbersQuoted(text)), '', 1, flat, collector);
    roles ??= findRoles(new Map([...flat.keys()].map((name) => [name, cell(name)])), options, line);
    const row = collector.add(eventOf(roles, line, cell));
    if (row < 0) return;
    for (const [name, value] of flat)
      if (isOrdinaryField(name, roles, options)) collector.fields.get(name, line)?.add(row, value, line);
  });
  return roles;
}
