// Which arms of a `match` can be reached, and what none of them covers. Both ask one question, Maranget's
// "usefulness": is there a value that this row matches and no earlier row does?
import { LIMITS, partsOf, type Span, unionParts, type Value } from '@poly-lang/core';
import { sizeOf } from './intervals.ts';
import { report, reportOverLimit, type Scope } from './scope.ts';
import type { TypedPattern } from './tree.ts';
import type { Type } from './type.ts';

/** Null matches anything. A record or map has one head, and a scalar is its own. */
type Case = { readonly head: Value; readonly parts: readonly Case[] } | null;
type Row = readonly Case[];

function partTypes(type: Type, head: Value): readonly Type[] {
  if (type.kind === 'map') return Array<Type>(type.size).fill(type.entry);
  const members =
    type.kind === 'union' ? type.constructors[head as number].fields : type.kind === 'record' ? type.fields : [];
  return members.map(({ shape }) => shape);
}

function headCount(type: Type): number {
  if (type.kind === 'bool') return 2;
  if (type.kind === 'union') return type.constructors.length;
  if (type.kind === 'record' || type.kind === 'map') return 1;
  return type.kind === 'int' && type.bounds ? sizeOf(type.bounds) : Number.POSITIVE_INFINITY;
}

function caseOfValue(type: Type, value: Value): Case {
  const head = type.kind === 'union' ? unionParts(value)[0] : Array.isArray(value) ? 0 : value;
  const types = partTypes(type, head);
  return { head, parts: partsOf(type, value).map((part, at) => caseOfValue(types[at], part.value)) };
}

function caseOf(type: Type, pattern: TypedPattern): Case {
  if (pattern.kind === 'any') return null;
  if (pattern.kind === 'constant') return caseOfValue(type, pattern.value);
  const types = partTypes(type, pattern.tag);
  return { head: pattern.tag, parts: pattern.fields.map((field, at) => caseOf(types[at], field)) };
}

/** Rows by the head of their first case, so that a long `match` is not read again for each arm. */
interface Index {
  readonly byHead: Map<Value, Row[]>;
  /** Those that start with a wildcard. */
  readonly open: Row[];
}

const emptyIndex = (): Index => ({ byHead: new Map(), open: [] });
const rowsFor = ({ byHead, open }: Index, head: Value): Row[] => [...(byHead.get(head) ?? []), ...open];

function addRow({ byHead, open }: Index, row: Row): void {
  const [first] = row;
  if (first && !byHead.has(first.head)) byHead.set(first.head, []);
  (first ? byHead.get(first.head) : open)?.push(row);
}

function isUseful(
  scope: Scope,
  where: { span: Span },
  earlier: readonly Row[],
  wanted: Row,
  columns: readonly Type[],
): boolean {
  const pending = [{ rows: earlier, row: wanted, types: columns }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { rows, row, types } = next;
    if (rows.length === 0) return true;
    if (types.length === 0) continue;
    const index = emptyIndex();
    for (const each of rows) addRow(index, each);
    const split = row[0] ? [row[0].head] : index.byHead.size === headCount(types[0]) ? [...index.byHead.keys()] : [];
    scope.tally.matchCases += (rows.length + index.open.length * split.length) * types.length;
    if (scope.tally.matchCases > LIMITS.matchCases) {
      reportOverLimit(
        scope.unit,
        where,
        'the number of cases in the `match` statements',
        LIMITS.matchCases,
        'match on fewer fields at once.',
      );
    }
    if (split.length === 0) {
      pending.push({
        rows: index.open.map((each) => each.slice(1)),
        row: row.slice(1),
        types: types.slice(1),
      });
    }
    for (const head of split) {
      const parts = partTypes(types[0], head);
      const open = ([first, ...rest]: Row): Row => [...(first?.parts ?? parts.map(() => null)), ...rest];
      pending.push({ rows: rowsFor(index, head).map(open), row: open(row), types: [...parts, ...types.slice(1)] });
    }
  }
  return false;
}

export function checkCoverage(
  scope: Scope,
  where: { span: Span },
  subject: Type,
  arms: readonly { pattern: TypedPattern; span: Span }[],
): void {
  const rows: Row[] = [];
  const index = emptyIndex();
  for (const { pattern, span } of arms) {
    const row = [caseOf(subject, pattern)];
    if (!isUseful(scope, where, row[0] ? rowsFor(index, row[0].head) : rows, row, [subject])) {
      report(
        scope.unit,
        'PL1503',
        { span },
        'this arm is never taken: earlier arms match all that it does',
        'remove it, or move it up.',
      );
    }
    rows.push(row);
    addRow(index, row);
  }
  if (!isUseful(scope, where, rows, [null], [subject])) return;
  const missing = (subject.kind === 'union' ? subject.constructors : []).filter(({ fields }, head) =>
    isUseful(scope, where, rowsFor(index, head), [{ head, parts: fields.map(() => null) }], [subject]),
  );
  const names = missing
    .slice(0, 8)
    .map(({ name, fields }) => (fields.length > 0 ? `every \`${name}\`` : `\`${name}\``));
  report(
    scope.unit,
    'PL1501',
    where,
    `this \`match\` does not cover ${names.join(', ') || 'every value'}`,
    'add the missing arms, or end with `_ => …`.',
  );
}
