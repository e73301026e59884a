// What an editor knows of names. Unlike the compiler's, this knowledge keeps each file apart and survives errors.
import type { Expr, Source, Span, TypeSyntax } from '@poly-lang/core';
import type { Draft } from './loose.ts';

export type SymbolKind =
  | 'module'
  | 'type'
  | 'constructor'
  | 'constant'
  | 'function'
  | 'machine'
  | 'field'
  | 'action'
  | 'effect'
  | 'parameter'
  | 'local'
  | 'timer'
  | 'property'
  | 'configuration'
  | 'instance'
  | 'budget'
  | 'credential'
  | 'audience'
  | 'policy'
  | 'state';

export type Table = ReadonlyMap<string, Declared>;

/** As much of a type as names depend on: a declared type, the machine of a `Ref`, or a map. Null for any other. */
export type Sort = Declared | { readonly kind: 'map'; readonly key: Sort; readonly entry: Sort } | null;

export interface Declared {
  readonly kind: SymbolKind;
  readonly name: string;
  readonly home: Home;
  readonly owner: Declared | null;
  /** Of the name. */
  readonly span: Span;
  /** Of the declaration, without any block. */
  readonly heading: Span;
  readonly children: Declared[];
  /** The first child of each name. */
  readonly tables: Map<SymbolKind, Map<string, Declared>>;
  /** Its type, as written or as worked out. */
  readonly syntax?: TypeSyntax;
  readonly sort?: Sort;
  /** For a pattern's binder, the field whose value it takes. */
  readonly shownAs?: Declared;
  /** A constant's. */
  readonly value?: Expr;
  /** An effect's, where a `kind` clause gives one. */
  readonly effectKind?: string;
  readonly isDecision?: boolean;
}

/** One file's text. */
export interface Home extends Source {
  readonly draft: Draft;
  /** By where the name starts. */
  readonly declared: Map<number, Declared>;
}

export interface Mention {
  readonly span: Span;
  /** Several where one word names them all, as `per order` does the parameter of each effect that is counted. */
  readonly symbols: readonly Declared[];
  /** Those that it stands for without spelling their name, as a string does the effects that have it as their `kind`. */
  readonly implied?: readonly Declared[];
}

const NO_NAMES: Table = new Map();

export const tableOf = (owner: Sort | undefined, kind: SymbolKind): Table =>
  (owner && owner.kind !== 'map' && owner.tables.get(kind)) || NO_NAMES;

export const allOf = (owner: Sort | undefined, kind: SymbolKind): Declared[] => [...tableOf(owner, kind).values()];

export const kindOfEffect = ({ effectKind, isDecision, name }: Declared): string =>
  effectKind ?? (isDecision ? `decision.${name}` : name);
