// What a place in a file can name, and the one way that a name is looked up, which notes what it meant.
import type { Ident, Path, Text, TypeSyntax } from '@poly-lang/core';
import { joinPath } from '../types/names.ts';
import { type Details, newSymbol } from './declare.ts';
import { allOf, type Declared, kindOfEffect, type Mention, type Sort, type Table, tableOf } from './symbol.ts';

/** The word that is being completed. No text can spell it. */
export const HOLE = '\0';

/** What could stand in the hole, likeliest first. */
export type Offer = Declared | string;

export interface Project {
  /** The modules that this one can `use`, itself among them. */
  readonly modulesNear: (module: Declared) => Table;
  /** The program beside a policy. */
  readonly governedBy: (module: Declared) => Declared | undefined;
}

export interface Reading {
  readonly project: Project;
  readonly module: Declared;
  readonly mentions: Map<number, Mention>;
  /** Empty until the hole is met. */
  readonly offers: Offer[][];
  /** The first constructor of each name. */
  readonly constructors: Table;
  /** For each constant, what it is where each sort is expected. */
  readonly constants: Map<Declared, Map<Sort, Sort>>;
}

export interface Sight {
  readonly reading: Reading;
  readonly machine: Declared | null;
  /** Innermost first. */
  readonly variables: readonly Table[];
  /** In a guard, or a step or reject property. */
  readonly readsAction?: boolean;
  /** In a policy: the machines whose proposals it reads. */
  readonly governed?: readonly Declared[];
}

function note(
  { reading }: Sight,
  { span }: Pick<Ident, 'span'>,
  symbols: readonly Declared[],
  implied?: readonly Declared[],
): void {
  if (symbols.length > 0 || implied?.length) reading.mentions.set(span.start, { span, symbols, implied });
}

export function offer({ reading }: Sight, name: string, offers: () => Offer[]): void {
  if (name.includes(HOLE)) reading.offers.push(offers());
}

export const find = (name: string, tables: readonly Table[]): Declared | null =>
  tables.find((table) => table.has(name))?.get(name) ?? null;

export function seek(sight: Sight, name: Ident, ...tables: Table[]): Declared | null {
  offer(sight, name.text, () => tables.flatMap((table) => [...table.values()]));
  const found = find(name.text, tables);
  if (found) note(sight, name, [found]);
  return found;
}

/** The name in each of the tables that has it. Gives the first. */
export function seekAll(sight: Sight, name: Ident, tables: readonly Table[]): Declared | null {
  const first = seek(sight, name, ...tables);
  note(
    sight,
    name,
    tables.flatMap((table) => table.get(name.text) ?? []),
  );
  return first;
}

export const seeing = (sight: Sight, table: Table): Sight => ({ ...sight, variables: [table, ...sight.variables] });

export function binding(sight: Sight, name: Ident, details: Details): Sight {
  const local = newSymbol(sight.reading.module.home, sight.machine, 'local', name, details);
  note(sight, name, [local]);
  return seeing(sight, new Map([[name.text, local]]));
}

export function usedModules(project: Project, module: Declared): Table {
  const used = module.home.draft.decls.flatMap((decl) => {
    if (decl.kind !== 'use') return [];
    const [near, { text }] = [project.modulesNear(module), joinPath(decl.path)];
    return near.get(text) ?? near.get(text.replace(/\.[^.]*$/, '')) ?? [];
  });
  return new Map(used.map((each) => [each.name, each]));
}

/** `T`, or `m.T` with `m` among `modules`. */
export function seekPath(
  sight: Sight,
  path: Path,
  kinds: readonly ('type' | 'machine')[],
  modules = usedModules(sight.reading.project, sight.reading.module),
): Declared | null {
  const holder = path.length > 1 ? seek(sight, joinPath(path.slice(0, -1)), modules) : sight.reading.module;
  const found = seek(sight, path[path.length - 1], ...kinds.map((kind) => tableOf(holder, kind)));
  if (path.length === 1) offer(sight, path[0].text, () => [...modules.values()]);
  return found;
}

export function sortWritten(sight: Sight, syntax: TypeSyntax): Sort {
  if (syntax.kind === 'map')
    return { kind: 'map', key: sortWritten(sight, syntax.key), entry: sortWritten(sight, syntax.entry) };
  if (syntax.kind === 'ref') return seekPath(sight, syntax.machine, ['machine']);
  return syntax.kind === 'named' ? seekPath(sight, syntax.path, ['type']) : null;
}

const moduleOf = (symbol: Declared): Declared => (symbol.owner ? moduleOf(symbol.owner) : symbol);

/** For reading a part of the file that declares the symbol, of which nothing is to be noted. */
export function inFileOf(symbol: Declared, sight: Sight): Sight {
  const module = symbol.home === sight.reading.module.home ? sight.reading.module : moduleOf(symbol);
  return { ...sight, reading: { ...sight.reading, module, mentions: new Map(), offers: [] } };
}

export function sortOf(sight: Sight, symbol: Declared | null | undefined): Sort {
  return symbol?.syntax ? sortWritten(inFileOf(symbol, sight), symbol.syntax) : (symbol?.sort ?? null);
}

/** Some characters of a string, unless escapes make its text differ from its value. */
function partOf(sight: Sight, { value, span }: Text, from: number, to = value.length): Ident | null {
  if (sight.reading.module.home.text.slice(span.start + 1, span.end - 1) !== value) return null;
  return { text: value.slice(from, to).normalize(), span: { start: span.start + 1 + from, end: span.start + 1 + to } };
}

/** The effects that a string stands for: those of that kind, or else the one of that name. */
export function seekKind(sight: Sight, kind: Text, machines: readonly (Declared | null)[]): Declared[] {
  const effects = machines.flatMap((machine) => allOf(machine, 'effect'));
  const ofKind = effects.filter((effect) => kindOfEffect(effect) === kind.value);
  const found = ofKind.length > 0 ? ofKind : effects.filter(({ name }) => name === kind.value);
  const spelt = ofKind.length > 0 ? found.filter(({ effectKind }) => effectKind === undefined) : found;
  const name = spelt.length > 0 && partOf(sight, kind, kind.value.lastIndexOf('.') + 1);
  if (name)
    note(
      sight,
      name,
      spelt,
      found.filter((effect) => !spelt.includes(effect)),
    );
  else note(sight, kind, [], found);
  return found;
}

/** `"m"`, or with `hasMachine` `"m.M"`. */
export function seekQuoted(sight: Sight, text: Text, modules: Table, hasMachine: boolean): Declared | null {
  const dot = hasMachine ? text.value.lastIndexOf('.') : text.value.length;
  const [holder, member] = [partOf(sight, text, 0, dot), partOf(sight, text, dot + 1)];
  const module = holder && dot > 0 ? seek(sight, holder, modules) : null;
  return hasMachine && member ? seek(sight, member, tableOf(module, 'machine')) : module;
}
