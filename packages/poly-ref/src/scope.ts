// What an expression can see, and what a bare name means there.
import type { Decl, Path, Place, Shape } from '@poly-lang/core';
import { staticShape } from './ranges.ts';
import type { State, Step } from './reference.ts';
import { fieldTerm, paramTerm, type Term } from './terms.ts';
import { find, unexpected } from './values.ts';

export type TypeDecl = Extract<Decl, { kind: 'union' | 'record' | 'claims' | 'opaque' }>;

export interface Types {
  readonly decls: readonly TypeDecl[];
  shapeOf(name: string): Shape;
}

export interface Signature {
  readonly name: string;
  readonly params: readonly Place[];
}

/** The step that a step or reject property is being asked about. */
export interface Judged {
  step: Step;
  post: State;
}

interface Local {
  readonly name: string;
  readonly term: Term;
  readonly outer: Local | null;
}

export interface Scope {
  readonly types: Types;
  readonly self: Term;
  readonly fields: readonly Place[];
  readonly actions: readonly Signature[];
  readonly effects: readonly (Signature & { readonly kind: string })[];
  /** Those of the handler's action, or of the action that `action == A` has fixed. */
  readonly params: readonly Place[];
  /** Lets, binders and the claims name, innermost first. */
  readonly locals: Local | null;
  readonly sees: { readonly action: boolean; readonly post: boolean; readonly judged: Judged | null };
  /** Filled as expressions are prepared: the constants that each `Conf` parameter, known by its shape, meets. */
  readonly thresholds: Map<Shape, number[]>;
}

export function constantScope(types: Types, self: Term): Scope {
  const sees = { action: false, post: false, judged: null };
  return { types, self, fields: [], actions: [], effects: [], params: [], locals: null, sees, thresholds: new Map() };
}

export function bind(scope: Scope, name: string, term: Term): Scope {
  return { ...scope, locals: { name, term, outer: scope.locals } };
}

export function localNamed(scope: Scope, name: string): Term | null {
  let local = scope.locals;
  while (local !== null && local.name !== name) local = local.outer;
  return local?.term ?? null;
}

function paramNamed({ params }: Scope, name: string): Term | null {
  const param = find(params, name);
  return param < 0 ? null : paramTerm(staticShape(params[param].shape), param);
}

export function fieldNamed({ fields }: Scope, name: string): Term | null {
  const field = find(fields, name);
  return field < 0 ? null : fieldTerm(staticShape(fields[field].shape), field);
}

export function variableNamed(scope: Scope, name: string): Term | null {
  return localNamed(scope, name) ?? paramNamed(scope, name) ?? fieldNamed(scope, name);
}

export function lastName(path: Path): string {
  return path.at(-1)?.text ?? unexpected('an empty path');
}
