// A rename is tried before it is offered: in the new texts every name must mean what it meant, and the compiler must
// find nothing new. That refuses a collision, a capture, and a keyword where it would be read as one.
import type { Problem, Source, Span } from '@poly-lang/core';
import { parse } from '@poly-lang/lang';
import { type Declared, type Mention, type SymbolKind, tokenize } from '@poly-lang/lang/symbols';
import { meant, type Names, namesOf, type Place, placesWhere } from './names.ts';
import { analysisAmong, rangesIn } from './workspace.ts';

export type Renaming = { readonly places: readonly Place[] } | { readonly refusal: string };

const WORD = String.raw`[\p{ID_Start}$_][\p{ID_Continue}$\u200c\u200d]*`;
const DASHED: readonly SymbolKind[] = ['property', 'configuration', 'budget', 'policy'];

function misspelling(kind: SymbolKind, name: string): string | undefined {
  const [pattern, form] =
    kind === 'module'
      ? [`${WORD}(\\.${WORD})*`, 'words joined by `.`']
      : DASHED.includes(kind)
        ? [String.raw`[\p{ID_Continue}$]+(-[\p{ID_Continue}$]+)*`, 'words joined by `-`']
        : [WORD, 'one word, which does not start with a digit'];
  return new RegExp(`^${pattern}$`, 'u').test(name) ? undefined : `\`${name}\` cannot name a ${kind}. Write ${form}.`;
}

/** A word that names several symbols ties them together. */
function placesOf(names: Names, { symbols }: Mention): Place[] {
  const tied = new Set(symbols);
  for (let size = 0; ; size = tied.size) {
    const places = placesWhere(names, (mention) => mention.symbols.some((symbol) => tied.has(symbol)));
    for (const { mention } of places) for (const symbol of mention.symbols) tied.add(symbol);
    if (tied.size === size) return places;
  }
}

function edited(source: Source, places: readonly Place[], name: string): Source {
  const spans = places.flatMap((place) => (place.source === source ? [place.mention.span] : []));
  const kept = [...spans, null].map((span, at) => source.text.slice(spans[at - 1]?.end ?? 0, span?.start));
  return spans.length > 0 ? { file: source.file, text: kept.join(name) } : source;
}

/** For each name of the file, which declarations it means, by their order in their own files. */
function meanings(names: Names, source: Source): string[] {
  const orders = new Map<string, Map<number, number>>();
  function order({ home, span }: Declared): string {
    const known = orders.get(home.file) ?? new Map(names.mentionsIn(home).map(({ span }, at) => [span.start, at]));
    orders.set(home.file, known);
    return `${home.file}#${known.get(span.start)}`;
  }
  return names.mentionsIn(source).map((mention) => meant(mention).map(order).sort().join());
}

const where = (source: Source, span: Span): string => `${source.file}:${rangesIn(source)(span).start.line + 1}`;

const problemsIn = (names: Names, source: Source): readonly Problem[] => analysisAmong(source, names.sources).problems;

function harm(before: Names, after: Names, at: number): string | undefined {
  const [old, now] = [before.sources[at], after.sources[at]];
  if (old !== now) {
    const known = problemsIn(before, old).map(({ code }) => code);
    const added = problemsIn(after, now).find(
      ({ code }) => !known.includes(code) || !known.splice(known.indexOf(code), 1),
    );
    if (added) return `at ${where(now, added.span)}, ${added.message}`;
  }
  const [was, is] = [meanings(before, old), meanings(after, now)];
  const changed = [...was, undefined].findIndex((meaning, position) => meaning !== is[position]);
  if (changed < 0) return undefined;
  const { span } = after.mentionsIn(now)[changed] ?? before.mentionsIn(old)[changed];
  return `at ${where(now, span)}, a name would come to mean something else`;
}

/** A file that does not parse may mention the symbol in a part that could not be read. */
function unreadable(names: Names, { name, home }: Declared): string | undefined {
  const module = names.moduleOf(home).name.split('.')[0];
  for (const source of names.sources) {
    const has = (word: string): boolean => tokenize(source.text).some(({ text }) => text.split('.').includes(word));
    const isRelated = source.file === home.file || (has(module) && has(name.split('.')[0]));
    const parsed = isRelated ? parse(source.text) : undefined;
    if (parsed && !parsed.ok)
      return `Mend the error at ${where(source, parsed.problems[0].span)} first: it may hide a use of \`${name}\`.`;
  }
  return undefined;
}

function namesake(names: Names, symbol: Declared, name: string): Declared | undefined {
  if (symbol.kind !== 'module') return symbol.owner?.tables.get(symbol.kind)?.get(name);
  return names.project.modulesNear(symbol).get(name);
}

export function rename(names: Names, mention: Mention, name: string): Renaming {
  const [symbol] = mention.symbols;
  const refusal = misspelling(symbol.kind, name) ?? unreadable(names, symbol);
  if (refusal) return { refusal };
  const rival = namesake(names, symbol, name.normalize());
  if (rival && rival !== symbol)
    return {
      refusal: `The ${rival.kind} at ${where(rival.home, rival.span)} is called \`${name}\` already. Choose another name.`,
    };
  const places = placesOf(names, mention);
  const after = namesOf(names.sources.map((source) => edited(source, places, name)));
  for (const at of names.sources.keys()) {
    const found = harm(names, after, at);
    if (found) return { refusal: `\`${symbol.name}\` cannot be called \`${name}\`: ${found}. Choose another name.` };
  }
  return { places };
}
