// IEEE 1849. A trace's attributes become fields called `case:…`, as they do when such a log is exported as CSV.
import { SaxesParser } from 'saxes';
import type { Collector } from './collector.ts';
import { columnFor, missingColumn, named, type Roles } from './columns.ts';
import { excerpt, LogFault } from './faults.ts';
import { isOrdinaryField } from './table.ts';

interface Element {
  readonly line: number;
  readonly attributes: Map<string, string>;
}

const STANDARD = {
  case: 'case:concept:name',
  activity: 'concept:name',
  time: 'time:timestamp',
  day: null,
  lifecycle: 'lifecycle:transition',
} as const;

function rolesOf(fields: readonly string[], { options }: Collector, line: number): Roles {
  const find = (role: 'case' | 'activity' | 'time'): string => {
    const given = options[role];
    if (given === undefined)
      return role === 'activity' ? (columnFor(role, fields, options) ?? STANDARD[role]) : STANDARD[role];
    const found = named(given, fields) ?? named(`case:${given}`, fields);
    if (found === undefined) throw missingColumn(role, given, fields, line);
    return found;
  };
  return { ...STANDARD, case: find('case'), activity: find('activity'), time: options.fileOrder ? null : find('time') };
}

/** Takes each whole trace, since its name may come after its events. */
function traceTaker(collector: Collector): (trace: Element, events: readonly Element[]) => Roles | null {
  const { notes, options, caseIds } = collector;
  let roles: Roles | null = null;
  let count = 0;
  const idOf = ({ attributes, line }: Element): string => {
    const name = attributes.get(STANDARD.case)?.trim();
    if (name && !caseIds.has(name)) return name;
    notes.add(line, `this trace has ${name ? "another's" : 'no'} name, so it is known by its number`);
    return `${name ?? ''}#${count}`;
  };
  return (trace, events) => {
    count++;
    if (events.length === 0) notes.add(trace.line, 'this trace has no events, so it is not a case');
    let id: string | undefined;
    for (const { line, attributes } of events) {
      for (const [name, value] of trace.attributes) attributes.set(name, value);
      roles ??= rolesOf([...attributes.keys()], collector, line);
      id ??= options.case === undefined ? idOf(trace) : undefined;
      const time = roles.time === null ? null : (attributes.get(roles.time) ?? null);
      if (time === null && roles.time !== null)
        notes.add(line, 'this event has no time, so it keeps its place in its trace');
      const row = collector.add({
        line,
        case: id ?? attributes.get(roles.case) ?? '',
        activity: attributes.get(roles.activity) ?? '',
        time,
        lifecycle: attributes.get(STANDARD.lifecycle) ?? '',
      });
      if (row < 0) continue;
      for (const [name, value] of attributes)
        if (isOrdinaryField(name, roles, options)) collector.fields.get(name, line)?.add(row, value, line);
    }
    return roles;
  };
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

export async function readXes(
  head: string,
  pieces: AsyncIterable<string>,
  collector: Collector,
): Promise<Roles | null> {
  const parser = new SaxesParser();
  const take = traceTaker(collector);
  // XML allows nothing before its declaration, and people leave blank lines there.
  let toSkip = head.length - head.trimStart().length;
  const linesSkipped = head.slice(0, toSkip).split('\n').length - 1;
  const line = (): number => parser.line + linesSkipped;
  let roles: Roles | null = null;
  let trace: Element | null = null;
  let event: Element | null = null;
  let events: Element[] = [];
  let depth = 0;

  parser.on('error', ({ message }) => {
    const cause = message.replace(/^\d+:\d+: |\.$/g, '');
    throw new LogFault(line(), `the XML is broken here (${cause}). Mend it, or export the log again.`);
  });
  parser.on('opentag', ({ name, attributes: { key, value } }) => {
    const tag = localName(name);
    depth++;
    if (depth === 1 && tag !== 'log')
      throw new LogFault(
        line(),
        `this XML starts with ${excerpt(`<${name}>`)}, and XES with \`<log>\`. Export it as XES or CSV.`,
      );
    if (depth === 2 && tag === 'trace') trace = { line: line(), attributes: new Map() };
    else if (tag === 'event' && depth === 3 && trace) event = { line: line(), attributes: new Map() };
    else if (tag === 'event') collector.broken(line(), 'this event is not directly inside a trace');
    else if (key !== undefined && value !== undefined) {
      if (depth === 4) event?.attributes.set(key, value);
      if (depth === 3) trace?.attributes.set(`case:${key}`, value);
    }
  });
  parser.on('closetag', () => {
    if (depth === 3 && event) events.push(event);
    if (depth === 3) event = null;
    if (depth === 2 && trace) {
      roles = take(trace, events);
      [trace, events] = [null, []];
    }
    depth--;
  });
  for await (const piece of pieces) {
    parser.write(piece.slice(toSkip));
    toSkip = Math.max(0, toSkip - piece.length);
  }
  parser.close();
  return roles;
}
