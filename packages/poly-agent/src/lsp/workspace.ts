// The files as the editor sees them: its open texts, laid over those on disk.
import { realpathSync } from 'node:fs';
import { dirname, relative, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Input } from '@poly-lang/check';
import { Failure, isPolicyFile, partnerOf, type Source, type Span } from '@poly-lang/core';
import type { Analysis } from '@poly-lang/lang';
import { decode, ifReadable, isSkipped, programsNear, projectAbove, readSources } from '@poly-lang/project';
import type { Range } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { analysisOf, programOf, type Text } from '../live/program.ts';

/** A `file` is an absolute path, or the URI of a text that has none. */
export interface Workspace {
  readonly textOf: (file: string) => Text | undefined;
  /** The file, the programs that it could `use`, and their policies. */
  readonly around: (file: string) => Text[];
  readonly uriOf: (file: string) => string;
  readonly forgetDisk: () => void;
}

export function fileOf(uri: string): string {
  try {
    return fileURLToPath(uri);
  } catch {
    return uri;
  }
}

export const isOnDisk = (file: string): boolean => !/^[a-z][\w+.-]+:/i.test(file);

export function rangesIn({ text }: Pick<Source, 'text'>): (span: Span) => Range {
  const document = TextDocument.create('', 'poly', 0, text);
  return ({ start, end }) => ({ start: document.positionAt(start), end: document.positionAt(end) });
}

export function inputAmong(text: Text, around: () => readonly Text[]): Input {
  return { ...text, neighbours: () => around().filter(({ file }) => !isPolicyFile(file)) };
}

export function analysisAmong({ file }: Source, texts: readonly Text[]): Analysis {
  const inputs = texts.map((text) => inputAmong(text, () => texts));
  return analysisOf(programOf(inputs[texts.findIndex((text) => text.file === file)], inputs));
}

function remembering<Value>(known: Map<string, Value>, key: string, find: () => Value): Value {
  if (!known.has(key)) known.set(key, find());
  return known.get(key) as Value;
}

function readText(file: string): Text | undefined {
  try {
    // Its policy or program is read with it.
    const read = readSources([file], dirname(file)).find((source) => source.file === file);
    return read && { file, text: read.text, problem: read.problem };
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

export function createWorkspace(openDocuments: () => readonly TextDocument[]): Workspace {
  const texts = new Map<string, Text | undefined>();
  const folders = new Map<string, string[]>();
  const identities = new Map<string, string>();
  const identityOf = (file: string): string =>
    remembering(identities, file, () => ifReadable(() => (isOnDisk(file) ? [realpathSync(file)] : []))[0] ?? file);
  const documentOf = (file: string): TextDocument | undefined =>
    openDocuments().find(({ uri }) => fileOf(uri) === file) ??
    openDocuments().find(({ uri }) => identityOf(fileOf(uri)) === identityOf(file));

  function textOf(file: string): Text | undefined {
    const text = documentOf(file)?.getText();
    if (text === undefined) return isOnDisk(file) ? remembering(texts, file, () => readText(file)) : undefined;
    // Decoding would drop a byte-order mark, and so shift every position.
    return { file, text, problem: decode(Buffer.from(text)).problem };
  }

  /** With those that are open and have not been saved yet. */
  function programsFor(folder: string): string[] {
    const homeOf = (each: string): string => projectAbove(each) ?? each;
    const home = homeOf(folder);
    const unsaved = openDocuments()
      .map(({ uri }) => fileOf(uri))
      .filter((file) => isOnDisk(file) && /\.poly$/i.test(file) && !isPolicyFile(file))
      .filter((file) => homeOf(dirname(file)) === home && !relative(home, file).split(sep).some(isSkipped));
    return [...programsNear(folder), ...unsaved];
  }

  function around(file: string): Text[] {
    const programs = isOnDisk(file) ? remembering(folders, dirname(file), () => programsFor(dirname(file))) : [];
    const seen = new Set<string>();
    return [file, ...programs, ...programs.map(partnerOf)]
      .filter((each) => seen.size < seen.add(identityOf(each)).size)
      .flatMap((each) => textOf(each) ?? []);
  }

  return {
    textOf,
    around,
    uriOf: (file) => documentOf(file)?.uri ?? pathToFileURL(file).href,
    forgetDisk() {
      for (const known of [texts, folders, identities]) known.clear();
    },
  };
}
