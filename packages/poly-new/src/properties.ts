// What a draft promises, read from its syntax tree, so that layout and comments make no difference.
import { LINE_BREAK, type MachineDecl, type Module, type Property, type Span } from '@poly-lang/core';

export interface StatedProperty {
  readonly machine: MachineDecl;
  /** The names of the draft's other machines. */
  readonly neighbours: readonly string[];
  readonly name: string;
  readonly span: Span;
  /** As it is written. */
  readonly text: string;
  /** Equal for two properties that differ in nothing but their names. */
  readonly meaning: string;
  /** Its comment, if it has one. */
  readonly purpose: string | null;
  /** False for one such as `true`, which would hold of any machine. */
  readonly readsMachine: boolean;
}

const COMMENT_LENGTH_MAX = 1000;
const KINDS: readonly string[] = ['invariant', 'stepProperty', 'rejectProperty', 'pathProperty', 'never', 'liveness'];

export const machinesOf = (module: Module): MachineDecl[] => module.decls.filter((decl) => decl.kind === 'machine');

function reads(node: unknown, names: ReadonlySet<unknown>): boolean {
  if (typeof node !== 'object' || node === null) return false;
  const { kind, name } = node as { kind?: string; name?: unknown };
  if (kind === 'never' || kind === 'call' || (kind === 'name' && names.has(name))) return true;
  return Object.values(node).some((part) => reads(part, names));
}

/** The comment that ends its last line, or else the one just above it. */
function purposeOf(before: string, after: string): string | null {
  const beside = /^[ \t]*\/\/+(.*)/.exec(after)?.[1];
  const lines = before.split(LINE_BREAK).slice(0, -1);
  const above = lines.slice(lines.findLastIndex((line) => !/^\s*(\/[/*]|\*)/.test(line)) + 1);
  const words = beside ?? above.map((line) => line.replace(/^\s*[/*]+|\*\/\s*$/g, '')).join(' ');
  return words.replace(/\s+/g, ' ').trim() || null;
}

export function propertiesOf(module: Module, source: string): StatedProperty[] {
  return machinesOf(module).flatMap((machine) => {
    const names = new Set(['action', 'pre', 'post', ...machine.fields.map(({ name }) => name.text)]);
    const neighbours = machinesOf(module).flatMap((other) => (other === machine ? [] : [other.name.text]));
    const properties = machine.items.filter((item): item is Property => KINDS.includes(item.kind));
    return properties.map(({ name, span, ...property }) => ({
      machine,
      neighbours,
      name: name.text,
      span,
      text: source.slice(span.start, span.end),
      meaning: JSON.stringify(property, (key, value) => (key === 'span' ? undefined : value)),
      purpose: purposeOf(
        source.slice(Math.max(0, span.start - COMMENT_LENGTH_MAX), span.start),
        source.slice(span.end),
      ),
      readsMachine: reads(property, names),
    }));
  });
}
