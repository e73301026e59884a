// The names of a set of files that can see each other. Each file is read only when it is asked about.
import { isPolicyFile, partnerOf, type Source } from '@poly-lang/core';
import {
  type Declared,
  type Draft,
  declareModule,
  draftOf,
  type Mention,
  type Project,
  readNames,
} from '@poly-lang/lang/symbols';

const DRAFTS_KEPT_MAX = 1000;

export interface Names {
  readonly sources: readonly Source[];
  readonly project: Project;
  readonly moduleOf: (source: Source) => Declared;
  /** In text order. */
  readonly mentionsIn: (source: Source) => readonly Mention[];
}

const drafts = new Map<string, { readonly text: string; readonly draft: Draft }>();

function draftFor({ file, text }: Source): Draft {
  const known = drafts.get(file);
  if (known?.text === text) return known.draft;
  if (drafts.size >= DRAFTS_KEPT_MAX) drafts.clear();
  const draft = draftOf(text);
  drafts.set(file, { text, draft });
  return draft;
}

function once<Value>(find: (source: Source) => Value): (source: Source) => Value {
  const known = new Map<string, Value>();
  return (source) => known.get(source.file) ?? (known.set(source.file, find(source)).get(source.file) as Value);
}

export function namesOf(sources: readonly Source[]): Names {
  const moduleOf = once((source) => declareModule(source, draftFor(source)));
  const near = once((own) => {
    const modules = sources.filter(({ file }) => !isPolicyFile(file)).map(moduleOf);
    // A file is always its own module, whatever others claim the name.
    return new Map([...modules.reverse(), moduleOf(own)].map((module) => [module.name, module]));
  });
  const project: Project = {
    modulesNear: ({ home }) => near(home),
    governedBy({ home }) {
      const program = sources.find(({ file }) => isPolicyFile(home.file) && file === partnerOf(home.file));
      return program && moduleOf(program);
    },
  };
  const mentionsIn = once((source) =>
    [...readNames(project, moduleOf(source)).mentions.values()].sort((a, b) => a.span.start - b.span.start),
  );
  return { sources, project, moduleOf, mentionsIn };
}

/** A cursor just after a word is still on it. */
export function mentionAt(names: Names, source: Source, offset: number): Mention | undefined {
  return names.mentionsIn(source).findLast(({ span }) => span.start <= offset && offset <= span.end);
}

export const meant = ({ symbols, implied = [] }: Mention): Declared[] => [...symbols, ...implied];

export interface Place {
  readonly source: Source;
  readonly mention: Mention;
}

export function placesWhere(names: Names, test: (mention: Mention) => boolean): Place[] {
  return names.sources.flatMap((source) =>
    names
      .mentionsIn(source)
      .filter(test)
      .map((mention) => ({ source, mention })),
  );
}
