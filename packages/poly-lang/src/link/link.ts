// `use`: one tree that holds a module and all that it uses, directly or not. Modules may use each other.
import {
  type Decl,
  type Ident,
  locator,
  type Module,
  PROBLEMS_MAX,
  type Problem,
  type Span,
  showNumber,
  suggestion,
} from '@poly-lang/core';
import { parse } from '../parse/module.ts';
import { respan } from '../respan.ts';
import { joinPath } from '../types/names.ts';
import { homeOf } from '../types/scope.ts';
import { type Library, type Neighbour, openLibrary, type Request } from './library.ts';
import { type Names, rename } from './rename.ts';

/** In all the modules that one file uses, directly or not. */
const USED_CHARACTERS_MAX = 4_000_000;

/** A module that is used. */
export interface Part {
  readonly name: string;
  readonly source: Neighbour;
  /** The `use` of the file being read through which it was first reached. */
  readonly via: Span;
  /** Renamed, with the spans of its own text. */
  readonly decls: readonly Decl[];
}

export interface Linked {
  /** Renamed, and without what it uses. */
  readonly root: Module;
  readonly parts: readonly Part[];
  readonly problems: readonly Problem[];
}

type Origin = Omit<Part, 'decls'>;

interface Loaded {
  /** Null for the file being read. */
  readonly origin: Origin | null;
  /** Null when it could not be parsed. */
  readonly module: Module | null;
  readonly requests: (Request & { readonly span: Span })[];
}

/** A problem of a used module, told at the `use`. */
export function atUse({ name, source, via }: Origin, problem: Problem): Problem {
  const { file, line, column } = locator(source)(problem);
  const message = `the module \`${name}\` has an error, at ${file}:${line}:${column}: ${problem.message}`;
  return { ...problem, span: via, message };
}

function exportsOf({ decls }: Module): string[] {
  const isEnum = (decl: Decl): boolean =>
    decl.kind === 'union' && decl.constructors.every(({ fields }) => fields.length === 0);
  return decls.flatMap((decl) => ('name' in decl && (decl.kind === 'machine' || isEnum(decl)) ? [decl.name.text] : []));
}

function notExported(module: Module, { text, span }: Ident): Problem | null {
  const [holder, exported] = [homeOf(text), exportsOf(module)];
  const member = text.slice(holder.length + 1);
  if (exported.includes(member)) return null;
  const hint = module.decls.some((decl) => 'name' in decl && decl.name.text === member)
    ? "`use` gives only a module's machines and enums."
    : suggestion(member, exported, 'declare it there.');
  return { code: 'PL1001', span, subject: text, message: `\`${holder}\` has no machine or enum \`${member}\``, hint };
}

type Complain = (origin: Origin | null, problem: Problem) => void;

function loadAll(
  root: Module,
  library: Library,
  set: ReadonlyMap<string, string> | undefined,
  complain: Complain,
): Map<string, Loaded> {
  const loaded = new Map<string, Loaded>([[joinPath(root.path).text, { origin: null, module: root, requests: [] }]]);
  let length = 0;

  function load(origin: Origin): Loaded {
    const { text, problem } = origin.source;
    length += text.length;
    if (length > USED_CHARACTERS_MAX) {
      const message = `the text of the modules that this uses is over the limit of ${showNumber(USED_CHARACTERS_MAX)} characters`;
      complain(null, { code: 'PL0902', span: origin.via, message, hint: 'use fewer modules, or smaller ones.' });
      return { origin, module: null, requests: [] };
    }
    const parsed = problem ? ({ ok: false, problems: [problem] } as const) : parse(text, set);
    if (!parsed.ok) complain(origin, parsed.problems[0]);
    return { origin, module: parsed.ok ? parsed.module : null, requests: [] };
  }

  // A map's iterator also visits what is added on the way.
  for (const { origin, module, requests } of loaded.values()) {
    for (const { path, span } of module?.decls.filter((decl) => decl.kind === 'use') ?? []) {
      const request = library(path);
      if ('code' in request) {
        complain(origin, request);
        continue;
      }
      const { module: name, source } = request;
      requests.push({ ...request, span: joinPath(path).span });
      if (source && !loaded.has(name)) loaded.set(name, load({ name, source, via: origin?.via ?? span }));
    }
  }
  return loaded;
}

function namesFor({ origin, requests }: Loaded, loaded: ReadonlyMap<string, Loaded>, complain: Complain): Names {
  function used(name: Ident): string {
    const { text, span } = name;
    const holder = homeOf(text);
    const member = text.slice(holder.length + 1);
    const asked = requests.filter(({ module }) => module === holder);
    const target = asked.length > 0 ? loaded.get(holder) : undefined;
    const missing = target?.module && notExported(target.module, name);
    if (missing) complain(origin, missing);
    else if (!asked.some((request) => request.member === null || request.member === member)) {
      const message = `no \`use\` gives this module \`${text}\``;
      complain(origin, { code: 'PL1001', span, subject: text, message, hint: `add \`use ${holder}\`.` });
    }
    return target?.origin === null ? member : text;
  }

  for (const { module, member, span } of requests) if (member) used({ text: `${module}.${member}`, span });
  return {
    own: (name) => (origin ? `${origin.name}.${name}` : name),
    used,
    isUsedModule: (name) => requests.some(({ module }) => module === name),
  };
}

export function link(root: Module, neighbours: readonly Neighbour[], set?: ReadonlyMap<string, string>): Linked {
  const problems = new Map<number, Problem>();
  const complain: Complain = (origin, problem) => {
    const told = origin ? atUse(origin, problem) : problem;
    if (!problems.has(told.span.start) && problems.size < PROBLEMS_MAX) problems.set(told.span.start, told);
  };
  const loaded = loadAll(root, openLibrary(root, neighbours), set, complain);
  if (problems.size > 0) return { root, parts: [], problems: [...problems.values()] };
  const [own, ...others] = [...loaded.values()].map((each) => {
    const decls = (each.module?.decls ?? []).filter(
      ({ kind }) => !each.origin || (kind !== 'use' && kind !== 'configuration'),
    );
    return { origin: each.origin, decls: rename(decls, namesFor(each, loaded, complain)) };
  });
  const parts = others.flatMap(({ origin, decls }) => (origin ? [{ ...origin, decls }] : []));
  return { root: { ...root, decls: own.decls }, parts, problems: [...problems.values()] };
}

/** `place` says where in the whole a span of a used module's text is. */
export function merge({ root, parts }: Linked, place: (part: Part, span: Span) => Span = ({ via }) => via): Module {
  return {
    ...root,
    decls: [...root.decls, ...parts.flatMap((part) => respan(part.decls, (span) => place(part, span)))],
  };
}
