// The requests about names and layout. Each is answered from the texts as they are when it comes.
import { withLineEndsOf } from '@poly-lang/api/checking';
import type { Source, Span } from '@poly-lang/core';
import { format } from '@poly-lang/lang/format';
import { complete, type Mention } from '@poly-lang/lang/symbols';
import {
  type Connection,
  type Location,
  LSPErrorCodes,
  ResponseError,
  type TextDocumentPositionParams,
  type TextEdit,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { LiveCheck } from '../live/graph.ts';
import { hoverText } from './hover.ts';
import { meant, mentionAt, type Names, namesOf, placesWhere } from './names.ts';
import { completionItem, outlineOf } from './outline.ts';
import { rename } from './rename.ts';
import { verdictOn } from './verdicts.ts';
import { analysisAmong, fileOf, rangesIn, type Workspace } from './workspace.ts';

interface Spot {
  readonly names: Names;
  readonly source: Source;
  readonly offset: number;
}

const refused = (message: string): ResponseError => new ResponseError(LSPErrorCodes.RequestFailed, message);

export function answerRequests(connection: Connection, workspace: Workspace, live: LiveCheck): void {
  function spotAt({ textDocument, position }: TextDocumentPositionParams): Spot | null {
    const sources = workspace.around(fileOf(textDocument.uri));
    const [source] = sources;
    if (source?.file !== fileOf(textDocument.uri)) return null;
    return {
      names: namesOf(sources),
      source,
      offset: TextDocument.create('', 'poly', 0, source.text).offsetAt(position),
    };
  }

  /** A handler that answers null where there is no name. */
  const onName =
    <Params extends TextDocumentPositionParams, Result>(
      answer: (mention: Mention, spot: Spot, params: Params) => Result,
    ) =>
    (params: Params): Result | null => {
      const spot = spotAt(params);
      const mention = spot && mentionAt(spot.names, spot.source, spot.offset);
      return spot && mention ? answer(mention, spot, params) : null;
    };

  function locations(places: readonly (readonly [Source, Span])[]): Location[] {
    const ranges = new Map([...new Set(places.map(([source]) => source))].map((source) => [source, rangesIn(source)]));
    return places.map(([source, span]) => ({
      uri: workspace.uriOf(source.file),
      range: (ranges.get(source) ?? rangesIn(source))(span),
    }));
  }

  connection.onHover(
    onName((mention, { names, source }) => {
      const [symbol] = meant(mention);
      const standing = live.standingOf(symbol.home.file);
      const analysis = standing?.analysis ?? analysisAmong(symbol.home, names.sources);
      const value = hoverText(symbol, analysis, verdictOn(symbol, standing));
      return { contents: { kind: 'markdown', value }, range: rangesIn(source)(mention.span) };
    }),
  );

  connection.onDefinition(onName((mention) => locations(meant(mention).map(({ home, span }) => [home, span]))));

  connection.onReferences(
    onName((asked, { names }, { context }) => {
      const isWanted = (mention: Mention): boolean =>
        meant(mention).some(
          (symbol) => meant(asked).includes(symbol) && (context?.includeDeclaration || symbol.span !== mention.span),
        );
      return locations(placesWhere(names, isWanted).map(({ source, mention }) => [source, mention.span]));
    }),
  );

  connection.onPrepareRename(
    onName(({ symbols, span }, { source }) => (symbols.length > 0 ? rangesIn(source)(span) : null)),
  );

  connection.onRenameRequest((params) => {
    const renaming = onName(
      (mention, { names }) => mention.symbols.length > 0 && rename(names, mention, params.newName),
    )(params);
    if (!renaming) return refused('There is no name here that the program declares.');
    if ('refusal' in renaming) return refused(renaming.refusal);
    const changes: Record<string, TextEdit[]> = {};
    for (const { uri, range } of locations(renaming.places.map(({ source, mention }) => [source, mention.span]))) {
      changes[uri] ??= [];
      changes[uri].push({ range, newText: params.newName });
    }
    return { changes };
  });

  connection.onCompletion((params) => {
    const spot = spotAt(params);
    const found = spot && complete(spot.source, spot.offset, spot.names.project);
    if (!spot || !found) return [];
    const range = rangesIn(spot.source)(found.span);
    return found.offers.map((offer, position) => completionItem(offer, position, range));
  });

  connection.onDocumentSymbol(({ textDocument }) => {
    const source = workspace.textOf(fileOf(textDocument.uri));
    return source ? outlineOf(namesOf([source]).moduleOf(source)) : null;
  });

  connection.onDocumentFormatting(({ textDocument }) => {
    const source = workspace.textOf(fileOf(textDocument.uri));
    // A text that does not parse has its diagnostic already, and a save should not be met with another.
    const result = source && !source.problem && format(source.text);
    if (!source || !result || result.kind === 'unparsed') return null;
    if (result.kind === 'altered')
      return refused(`The layout would change the file's ${result.what}. This is a bug in Poly.`);
    const start = Number(source.text.startsWith('\ufeff'));
    const newText = withLineEndsOf(source.text, result.text);
    return newText === source.text.slice(start)
      ? []
      : [{ range: rangesIn(source)({ start, end: source.text.length }), newText }];
  });
}
