// What an expression can see, and what a bare name means there.
import type { Decl, Def, Path, Place, Shape } from '@poly-lang/core';
import type { Inputs } from './inputs.ts';
import type { Instances } from './instances.ts';
import type { Starts } from './quantities.ts';
import { staticShape } from './ranges.ts';
import type { State, Step } from './reference.ts';
import { fieldTerm, paramTerm, type Term } from './terms.ts';
import { find, unexpected } from './values.ts';

export type TypeDecl = Extract<Decl, { kind: 'union' | 'record' | 'claims' | 'opaque' | 'quantity' }>;
export type ConstDecl = Extract<Decl, { kind: 'const' }>;

export interface Types {
  readonly decls: readonly TypeDecl[];
  shapeOf(name: string): Shape;
}

/** A constant's value, and the starts of stretches that its expression has. */
export interface Known {
  readonly term: Term;
  readonly starts: Starts;
}

/** A module's constants and functions, by name. */
export interface Definitions {
  readonly constants: ReadonlyMap<string, ConstDecl>;
  readonly functions: ReadonlyMap<string, Def>;
  /** Each constant for each type that was expected of it, so that one built of others is worked out once. */
  readonly known: Map<ConstDecl, Map<Shape | null, Known>>;
  /** For a policy, those of its program. They are among the above, unless the policy's own hide them. */
  readonly behind: Definitions | null;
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
  readonly definitions: Definitions;
  /** The used module that the text is from; empty for the module's own. */
  readonly home: string;
  readonly self: Term;
  /** The machine's own. */
  readonly functions: readonly Def[];
  /** Only in a configuration. */
  readonly instances: Instances | null;
  /** Only in a policy. */
  readonly inputs: Inputs | null;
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
  /** Likewise, where the stretches of each quantity start. */
  readonly starts: Starts;
  /** Likewise, the quantities that handlers pass for each plain parameter of an effect. Properties come after them. */
  readonly emitted: Map<Place, readonly string[]>;
}

/** No step is in sight, and nothing is bound. */
export const AT_REST = {
  actions: [],
  effects: [],
  params: [],
  locals: null,
  instances: null,
  sees: { action: false, post: false, judged: null },
} as const satisfies Partial<Scope>;

export function constantScope(scope: Scope): Scope {
  return { ...scope, ...AT_REST, fields: [] };
}

/** `m` for the linked name `m.M`, and empty for a name without a dot. */
export function homeOf(name: string): string {
  return name.slice(0, Math.max(0, name.lastIndexOf('.')));
}

/** What a module's declaration sees. A program's never sees those of its policy. */
export function declarationScope(scope: Scope, decl: TypeDecl | ConstDecl | Def): Scope {
  const name = decl.name.text;
  const { behind } = scope.definitions;
  const isBehind = behind !== null && (behind.constants.get(name) === decl || behind.functions.get(name) === decl);
  const definitions = isBehind ? behind : scope.definitions;
  return { ...constantScope(scope), definitions, functions: [], home: homeOf(name) };
}

/** A used module cannot see the constants and functions of the one that uses it. */
export function definitionNamed<Found>(all: ReadonlyMap<string, Found>, name: string, { home }: Scope): Found | null {
  return home === '' || homeOf(name) !== '' ? (all.get(name) ?? null) : null;
}

export function constantNamed(scope: Scope, name: string): ConstDecl | null {
  return definitionNamed(scope.definitions.constants, name, scope);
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
