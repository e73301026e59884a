import { clipped, type Span } from '@poly-lang/core';
import type { Declared, Offer, SymbolKind } from '@poly-lang/lang/symbols';
import {
  type CompletionItem,
  type DocumentSymbol,
  CompletionItemKind as Item,
  type Range,
  SymbolKind as Shown,
} from 'vscode-languageserver';
import { written } from './hover.ts';
import { rangesIn } from './workspace.ts';

const DETAIL_LENGTH_MAX = 80;

/** The icon of each kind, in an outline and in a list of completions. */
const ICONS: Readonly<Record<SymbolKind, readonly [Shown, Item]>> = {
  module: [Shown.Module, Item.Module],
  type: [Shown.Struct, Item.Struct],
  constructor: [Shown.EnumMember, Item.EnumMember] as const,
  constant: [Shown.Constant, Item.Constant],
  function: [Shown.Function, Item.Function],
  machine: [Shown.Class, Item.Class],
  field: [Shown.Field, Item.Field],
  action: [Shown.Event, Item.Event],
  effect: [Shown.Function, Item.Function],
  parameter: [Shown.Variable, Item.Variable],
  local: [Shown.Variable, Item.Variable],
  timer: [Shown.Key, Item.Value],
  property: [Shown.Property, Item.Property],
  configuration: [Shown.Namespace, Item.Module],
  instance: [Shown.Object, Item.Variable],
  budget: [Shown.Number, Item.Value],
  credential: [Shown.Key, Item.Value],
  audience: [Shown.EnumMember, Item.EnumMember],
  policy: [Shown.Interface, Item.Interface],
  state: [Shown.EnumMember, Item.EnumMember],
};

const detailOf = (symbol: Declared): string => clipped(written(symbol).replace(/\s+/g, ' '), DETAIL_LENGTH_MAX);

export function completionItem(offer: Offer, position: number, range: Range): CompletionItem {
  const label = typeof offer === 'string' ? offer : offer.name;
  const about =
    typeof offer === 'string' ? { kind: Item.Keyword } : { kind: ICONS[offer.kind][1], detail: detailOf(offer) };
  return { label, ...about, sortText: String(position).padStart(6, '0'), textEdit: { range, newText: label } };
}

export function outlineOf(module: Declared): DocumentSymbol[] {
  const { tokens, decls } = module.home.draft;
  const rangeOf = rangesIn(module.home);

  /** With the block that follows it, if one does. */
  function whole({ start, end }: Span): Span {
    let at = tokens.findIndex(({ span }) => span.start >= end);
    if (tokens[at]?.text === 'machine' || tokens[at]?.text === 'rule') at += Number(tokens[at + 1].text === '{');
    let last = end;
    for (let open = 0; at >= 0 && at < tokens.length && (open > 0 || (last === end && tokens[at].text === '{')); at++) {
      const { kind, text, span } = tokens[at];
      if (kind === 'mark') open += Number(text === '{') - Number(text === '}');
      last = Math.max(last, span.end);
    }
    return { start, end: last };
  }

  function handlersOf(machine: Declared): DocumentSymbol[] {
    const decl = decls.find((each) => each.kind === 'machine' && each.name.span.start === machine.span.start);
    return (decl?.kind === 'machine' ? decl.items : []).flatMap((item) =>
      item.kind === 'handler'
        ? [
            {
              name: `on ${item.action.text}`,
              kind: Shown.Method,
              range: rangeOf(whole(item.span)),
              selectionRange: rangeOf(item.action.span),
            },
          ]
        : [],
    );
  }

  function entry(symbol: Declared): DocumentSymbol {
    const { name, kind, span, heading, children, tables } = symbol;
    const inner = [
      ...children.filter((child) => child.kind !== 'parameter' && child.kind !== 'timer').map(entry),
      ...handlersOf(symbol),
    ];
    return {
      name,
      kind: tables.has('constructor') ? Shown.Enum : ICONS[kind][0],
      range: rangeOf(whole(heading)),
      selectionRange: rangeOf(span),
      children: inner.sort(
        (a, b) => a.range.start.line - b.range.start.line || a.range.start.character - b.range.start.character,
      ),
    };
  }
  return module.children.map(entry);
}
