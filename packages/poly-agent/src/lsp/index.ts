// `poly lsp`. Open files are in the graph of watch mode, and searches run on its thread, so this one is free for typing.
import { setTimeout as sleep } from 'node:timers/promises';
import { limitsFlags } from '@poly-lang/api/checking';
import type { Server } from '@poly-lang/api/commands';
import { Failure, partnerOf } from '@poly-lang/core';
import {
  type ClientCapabilities,
  type Connection,
  type Range,
  type ServerCapabilities,
  TextDocumentSyncKind,
  TextDocuments,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import manifest from '../../package.json' with { type: 'json' };
import { watchFolders } from '../live/folders.ts';
import { createLiveCheck, type Standing } from '../live/graph.ts';
import type { Settings } from '../live/protocol.ts';
import { createSearcher } from '../live/searcher.ts';
import { namesOf } from './names.ts';
import { answerRequests } from './requests.ts';
import { connectStdio } from './stdio.ts';
import { diagnosticsOf, type Verdict, verdictOn } from './verdicts.ts';
import { createWorkspace, fileOf, inputAmong, isOnDisk, rangesIn } from './workspace.ts';

/** A search that nobody asked for should not take the computer from its user. */
const MEMORY_BYTES = 2 ** 30;
/** An editor that cannot be told to ask again is kept waiting this long for a verdict. */
const [VERDICT_WAIT_MS, VERDICT_POLL_MS] = [3000, 20];

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  completionProvider: { triggerCharacters: ['.'] },
  documentSymbolProvider: true,
  documentFormattingProvider: true,
  codeLensProvider: {},
};

/** Gives the function that stops all that it has started. */
function listen(connection: Connection, settings: Settings): () => void {
  const documents = new TextDocuments(TextDocument);
  const workspace = createWorkspace(() => documents.all());
  const documentOf = (file: string): TextDocument | undefined =>
    documents.all().find(({ uri }) => fileOf(uri) === file);
  /** The URI of each file that has been given diagnostics. */
  const shown = new Map<string, string>();
  let client: ClientCapabilities = {};
  let refresh: NodeJS.Timeout | undefined;

  function onStanding(standing: Standing): void {
    const { file } = standing.input;
    const { uri = workspace.uriOf(file), version } = documentOf(file) ?? {};
    shown.set(file, uri);
    void connection.sendDiagnostics({ uri, version, diagnostics: diagnosticsOf(standing) });
    refresh ??= setTimeout(() => {
      refresh = undefined;
      const kinds = (['codeLens', 'inlayHint'] as const).filter((kind) => client.workspace?.[kind]?.refreshSupport);
      for (const kind of kinds) connection.sendRequest(`workspace/${kind}/refresh`).catch(() => {});
    }, VERDICT_POLL_MS);
  }
  const live = createLiveCheck(settings, createSearcher(settings), { onStanding });

  function update(first?: TextDocument): void {
    const open = [...(first ? [first] : []), ...documents.all()].map(({ uri }) => fileOf(uri));
    // A program and its policy are checked together, whichever is open.
    const texts = [...new Set([...open, ...open.map(partnerOf)])].flatMap((file) => workspace.textOf(file) ?? []);
    for (const [file, uri] of shown) {
      if (texts.some((text) => text.file === file)) continue;
      shown.delete(file);
      void connection.sendDiagnostics({ uri, diagnostics: [] });
    }
    const before = first && live.standingOf(open[0]);
    live.update(texts.map((text) => inputAmong(text, () => workspace.around(text.file))));
    // The editor waits to hear of this version, even if its text is that of the last.
    if (before && before === live.standingOf(open[0])) onStanding(before);
  }

  function readDisk(): void {
    folders.cover(
      documents
        .all()
        .map(({ uri }) => fileOf(uri))
        .filter(isOnDisk),
    );
    workspace.forgetDisk();
    update();
  }
  const folders = watchFolders(readDisk);

  async function verdictsIn(uri: string, canRefresh: boolean | undefined): Promise<(Verdict & { range: Range })[]> {
    const isWaiting = (): boolean => Boolean(live.standingOf(fileOf(uri))?.waiting.length);
    for (let leftMs = VERDICT_WAIT_MS; !canRefresh && isWaiting() && leftMs > 0; leftMs -= VERDICT_POLL_MS)
      await sleep(VERDICT_POLL_MS, undefined, { ref: false });
    const standing = live.standingOf(fileOf(uri));
    if (!standing) return [];
    const rangeOf = rangesIn(standing.input);
    const symbols = namesOf([standing.input])
      .moduleOf(standing.input)
      .children.flatMap((each) => [each, ...each.children]);
    return symbols.flatMap((symbol) => {
      const verdict = verdictOn(symbol, standing);
      return verdict ? [{ ...verdict, range: rangeOf(symbol.span) }] : [];
    });
  }

  connection.onInitialize(({ capabilities }) => {
    client = capabilities;
    // The same verdicts, for an editor that has no code lenses.
    const inlayHintProvider = !capabilities.textDocument?.codeLens;
    return {
      capabilities: { ...CAPABILITIES, inlayHintProvider },
      serverInfo: { name: 'poly', version: manifest.version },
    };
  });
  connection.onCodeLens(async ({ textDocument }) => {
    const verdicts = await verdictsIn(textDocument.uri, client.workspace?.codeLens?.refreshSupport);
    return verdicts.map(({ range, title }) => ({ range, command: { title, command: '' } }));
  });
  connection.languages.inlayHint.on(async ({ textDocument, range: { start, end } }) => {
    const verdicts = await verdictsIn(textDocument.uri, client.workspace?.inlayHint?.refreshSupport);
    return verdicts
      .filter(({ range }) => range.end.line >= start.line && range.end.line <= end.line)
      .map(({ range, title, detail }) => ({ position: range.end, label: title, tooltip: detail, paddingLeft: true }));
  });
  answerRequests(connection, workspace, live);
  connection.onDidChangeWatchedFiles(readDisk);
  documents.onDidOpen(readDisk);
  documents.onDidSave(readDisk);
  documents.onDidChangeContent(({ document }) => update(document));
  documents.onDidClose(readDisk);
  documents.listen(connection);
  connection.listen();
  return () => {
    clearTimeout(refresh);
    folders.close();
    live.close();
    connection.dispose();
    process.stdin.destroy();
  };
}

export const serve: Server = async (invocation) => {
  const given = limitsFlags(invocation);
  const limits = { ...given, threads: given.threads ?? 1, maxMemoryBytes: given.maxMemoryBytes ?? MEMORY_BYTES };
  let stop = (): void => {};
  const exitCode = await new Promise<number | null>((end) => {
    stop = listen(connectStdio(end), { limits, set: new Map() });
  });
  stop();
  if (exitCode !== null) return exitCode;
  throw new Failure('The input is not the Language Server Protocol. `poly lsp` is for an editor to start.');
};
