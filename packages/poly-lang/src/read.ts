import type { Module, Problem } from '@poly-lang/core';
import type { Neighbour } from './link/library.ts';
import { type Linked, link, merge } from './link/link.ts';
import { type Parsed, parse } from './parse/module.ts';

export interface Surroundings {
  /** New values for constants, as a program would write them. Names that the module lacks are passed over. */
  readonly set?: ReadonlyMap<string, string>;
  /** The files among which `use` looks. Called only for a module that has a `use`. */
  readonly neighbours?: () => readonly Neighbour[];
}

export const inTextOrder = (problems: readonly Problem[]): Problem[] =>
  problems.toSorted((a, b) => a.span.start - b.span.start);

export function linkModule(root: Module, { set, neighbours }: Surroundings): Linked {
  if (!root.decls.some(({ kind }) => kind === 'use')) return { root, parts: [], problems: [] };
  return link(root, neighbours?.() ?? [], set);
}

/** Parses one file and links what it uses, without typing. */
export function readModule(text: string, surroundings: Surroundings = {}): Parsed {
  const parsed = parse(text, surroundings.set);
  if (!parsed.ok) return parsed;
  const linked = linkModule(parsed.module, surroundings);
  if (linked.problems.length > 0) return { ok: false, problems: inTextOrder(linked.problems) };
  return { ok: true, module: merge(linked) };
}
