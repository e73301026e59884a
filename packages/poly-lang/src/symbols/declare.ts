// The names that a file declares, as a tree under its module.
import type { Decl, Ident, Item, Source, Span, Typed } from '@poly-lang/core';
import { joinPath } from '../types/names.ts';
import type { Draft } from './loose.ts';
import type { Declared, Home, SymbolKind } from './symbol.ts';

export type Details = Partial<
  Pick<Declared, 'heading' | 'syntax' | 'sort' | 'value' | 'effectKind' | 'isDecision' | 'shownAs'>
>;

export function newSymbol(
  home: Home,
  owner: Declared | null,
  kind: SymbolKind,
  name: Ident,
  details: Details = {},
): Declared {
  const { text, span } = name;
  return { kind, name: text, home, owner, span, heading: span, children: [], tables: new Map(), ...details };
}

export function declare(owner: Declared, kind: SymbolKind, name: Ident, details?: Details): Declared {
  const symbol = newSymbol(owner.home, owner, kind, name, details);
  const table = owner.tables.get(kind) ?? new Map<string, Declared>();
  if (!table.has(name.text)) owner.tables.set(kind, table.set(name.text, symbol));
  owner.children.push(symbol);
  owner.home.declared.set(name.span.start, symbol);
  return symbol;
}

export const through = (first: { span: Span }, last: { span: Span }): Span => ({
  start: first.span.start,
  end: last.span.end,
});

function declarePlaces(owner: Declared, kind: 'field' | 'parameter', places: readonly Typed[]): void {
  for (const { name, type, check } of places)
    declare(owner, kind, name, { syntax: type, heading: through(name, check?.domain ?? type) });
}

function declareItem(owner: Declared, item: Item): void {
  if (!('name' in item)) return;
  const { name, span: heading } = item;
  if (item.kind === 'def') {
    declarePlaces(declare(owner, 'function', name, { heading, syntax: item.result }), 'parameter', item.params);
  } else if (item.kind === 'action') {
    declarePlaces(declare(owner, 'action', name, { heading }), 'parameter', item.params);
  } else if (item.kind === 'effect') {
    const effectKind = item.clauses.find((clause) => clause.kind === 'kind')?.text.value;
    const details = { heading, effectKind, isDecision: item.answer !== null };
    declarePlaces(declare(owner, 'effect', name, details), 'parameter', item.params);
  } else {
    declare(owner, 'property', name, { heading });
  }
}

function declareParts(module: Declared, decl: Exclude<Decl, { kind: 'use' | 'audience' | 'def' }>): unknown {
  const whole = (kind: SymbolKind, details?: Details): Declared =>
    declare(module, kind, decl.name, { heading: decl.span, ...details });
  switch (decl.kind) {
    case 'const':
      return whole('constant', { value: decl.value });
    case 'opaque':
    case 'quantity':
      return whole('type');
    case 'budget':
    case 'credential':
      return whole(decl.kind);
    case 'record':
    case 'claims':
      return declarePlaces(whole('type'), 'field', decl.fields);
    case 'union': {
      const union = whole('type');
      for (const { name, fields } of decl.constructors)
        declarePlaces(declare(union, 'constructor', name, { sort: union }), 'field', fields);
      return union;
    }
    case 'machine': {
      const machine = whole('machine');
      declarePlaces(machine, 'field', decl.fields);
      for (const item of decl.items) declareItem(machine, item);
      return machine;
    }
    case 'configuration': {
      const configuration = whole('configuration');
      for (const { name, size, machine } of decl.instances) {
        const { span } = joinPath(machine);
        const entry = { kind: 'ref', machine, span } as const;
        const key = { kind: 'range', min: 0, max: (size?.value ?? 1) - 1, span } as const;
        const syntax = size ? ({ kind: 'map', key, entry, span } as const) : entry;
        declare(configuration, 'instance', name, { syntax, heading: through(name, entry) });
      }
      for (const property of decl.properties) declareItem(configuration, property);
      return configuration;
    }
    case 'policy': {
      const policy = whole('policy', { heading: through(decl, decl.name) });
      for (const item of decl.items) {
        const obligation = declare(policy, 'property', item.name, { heading: through(item, item.text) });
        for (const state of item.kind === 'monitor' ? item.states : []) declare(obligation, 'state', state);
      }
      return policy;
    }
  }
}

export function declareModule({ file, text }: Source, draft: Draft): Declared {
  const home: Home = { file, text, draft, declared: new Map() };
  const name = draft.path ? joinPath(draft.path) : { text: '', span: { start: 0, end: 0 } };
  const module = newSymbol(home, null, 'module', name, { heading: through(draft.tokens[0], name) });
  if (draft.path) home.declared.set(name.span.start, module);
  for (const decl of draft.decls) {
    if (decl.kind === 'def') declareItem(module, decl);
    else if (decl.kind === 'audience') for (const each of decl.classes) declare(module, 'audience', each);
    else if (decl.kind !== 'use') declareParts(module, decl);
  }
  return module;
}
