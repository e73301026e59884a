// A folder of programs, open in a real client.
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { startEditor } from '../../tools/bench/lsp-client.ts';
import { folderWith } from '../cli.ts';

export async function editorOn(files, capabilities = {}, flags = []) {
  const folder = folderWith(files);
  const editor = await startEditor(capabilities, flags);
  onTestFinished(() => void editor.server.kill());
  const texts = { ...files };
  const versions = {};
  const uriOf = (file) => pathToFileURL(join(folder, file)).href;
  const fileOf = (uri) => fileURLToPath(uri).slice(folder.length + 1);
  const documentOf = (file) => TextDocument.create('', '', 0, texts[file]);
  const notify = (what, params) => editor.connection.sendNotification(`textDocument/${what}`, params);

  /** Where the `|` is, in the first place that has the rest of the text. */
  function positionOf(file, marked) {
    const found = texts[file].indexOf(marked.replace('|', ''));
    if (found < 0) throw new Error(`${file} has no ${marked}`);
    return documentOf(file).positionAt(found + Math.max(0, marked.indexOf('|')));
  }

  return {
    ...editor,
    folder,
    texts,
    uriOf,
    fileOf,
    textAt: (uri, range) => documentOf(fileOf(uri)).getText(range),
    open(file, text = texts[file]) {
      [texts[file], versions[file]] = [text, 1];
      return notify('didOpen', { textDocument: { uri: uriOf(file), languageId: 'poly', version: 1, text } });
    },
    close: (file) => notify('didClose', { textDocument: { uri: uriOf(file) } }),
    edit(file, old, text) {
      const range = { start: positionOf(file, `|${old}`), end: positionOf(file, `${old}|`) };
      texts[file] = TextDocument.applyEdits(documentOf(file), [{ range, newText: text }]);
      const textDocument = { uri: uriOf(file), version: ++versions[file] };
      return notify('didChange', { textDocument, contentChanges: [{ range, text }] });
    },
    ask: (what, file, marked?, more?) =>
      editor.connection.sendRequest(`textDocument/${what}`, {
        textDocument: { uri: uriOf(file) },
        position: marked && positionOf(file, marked),
        ...more,
      }),
    applied: (file, edits) => TextDocument.applyEdits(documentOf(file), edits),
    /** Waits until the file's present version has just these codes. */
    async shown(file, codes) {
      const fits = ({ version, diagnostics }) =>
        version === versions[file] && diagnostics.map(({ code }) => code).join() === codes.join();
      return (await editor.diagnostics(uriOf(file), fits)).diagnostics;
    },
  };
}
