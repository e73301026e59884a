// What a draft promises.
import { definitionsReadBy } from '@poly-lang/check/grade';
import { LINE_BREAK, type Module, type Property, type Span } from '@poly-lang/core';
import { type Meaning, meaningOf, type Owner, readsOwner } from './meaning.ts';

export interface StatedProperty {
  readonly owner: Owner;
  /** The names of the draft's other machines and configurations. */
  readonly neighbours: readonly string[];
  readonly name: string;
  readonly span: Span;
  /** As it is written. */
  readonly text: string;
  /** The constants and functions that it reads, as they are written. */
  readonly definitions: readonly string[];
  readonly meaning: Meaning;
  /** Its comment, if it has one. */
  readonly purpose: string | null;
  /** False for one such as `true`, which would hold of any machine. */
  readonly readsMachine: boolean;
}

const COMMENT_LENGTH_MAX = 1000;
const KINDS: readonly string[] = [
  'invariant',
  'reachable',
  'stepProperty',
  'rejectProperty',
  'pathProperty',
  'never',
  'liveness',
];

export const ownersOf = ({ decls }: Module): Owner[] =>
  decls.filter((decl) => decl.kind === 'machine' || decl.kind === 'configuration');

/** The comment that ends its last line, or else the one just above it. */
function purposeOf(before: string, after: string): string | null {
  const beside = /^[ \t]*\/\/+(.*)/.exec(after)?.[1];
  const lines = before.split(LINE_BREAK).slice(0, -1);
  const above = lines.slice(lines.findLastIndex((line) => !/^\s*(\/[/*]|\*)/.test(line)) + 1);
  const words = beside ?? above.map((line) => line.replace(/^\s*[/*]+|\*\/\s*$/g, '')).join(' ');
  return words.replace(/\s+/g, ' ').trim() || null;
}

export function propertiesOf(module: Module, source: string): StatedProperty[] {
  const textOf = ({ span }: { span: Span }): string => source.slice(span.start, span.end);
  return ownersOf(module).flatMap((owner) => {
    const neighbours = ownersOf(module).flatMap((other) => (other === owner ? [] : [other.name.text]));
    const machine = owner.kind === 'machine' ? owner : null;
    const items = owner.kind === 'machine' ? owner.items : owner.properties;
    const properties = items.filter((item): item is Property => KINDS.includes(item.kind));
    return properties.map((property) => {
      const { name, span } = property;
      return {
        owner,
        neighbours,
        name: name.text,
        span,
        text: textOf(property),
        definitions: [...definitionsReadBy(property, module, machine)].map(textOf),
        meaning: meaningOf(property, module, owner),
        purpose: purposeOf(
          source.slice(Math.max(0, span.start - COMMENT_LENGTH_MAX), span.start),
          source.slice(span.end),
        ),
        readsMachine: readsOwner(property, module, owner),
      };
    });
  });
}
