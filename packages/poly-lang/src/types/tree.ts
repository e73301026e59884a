// The typed tree: every name is resolved to a position, and every expression has its type and static range.
import type {
  ArithmeticOperator,
  Bounds,
  LogicOperator,
  MachineDescription,
  Module,
  OrderOperator,
  Problem,
  Quantifier,
  Span,
  Value,
} from '@poly-lang/core';
import type { TypedConfiguration } from '../configuration/index.ts';
import type { Member, Type } from './type.ts';

/** A `let` or a binder. The id is unique in its machine. */
export interface Local {
  readonly id: number;
  readonly type: Type;
}

export interface TypedBinding {
  readonly local: Local;
  readonly value: TypedExpr;
}

export interface EmissionFilter {
  readonly effect: number;
  readonly values: readonly { readonly param: number; readonly value: TypedExpr }[];
}

export type TypedExpr = {
  readonly type: Type;
  /** The quantity that this was, before it was passed into a plain integer. */
  readonly passed?: string;
} & Readonly<
  | { kind: 'constant'; value: Value }
  /** A record, a map, or with a `tag` a constructor's payload. */
  | { kind: 'compound'; tag: number | null; parts: readonly TypedExpr[] }
  | { kind: 'field'; field: number; post: boolean }
  | { kind: 'param'; action: number; param: number }
  | { kind: 'claims'; action: number }
  | { kind: 'local'; id: number }
  /** A call with its function's body in place, or a record update. */
  | { kind: 'let'; bindings: readonly TypedBinding[]; body: TypedExpr }
  | { kind: 'conditional'; condition: TypedExpr; consequent: TypedExpr; alternate: TypedExpr }
  | { kind: 'extreme'; operator: 'min' | 'max'; left: TypedExpr; right: TypedExpr }
  | { kind: 'comprehension'; binder: Local; over: Bounds; body: TypedExpr }
  | { kind: 'member'; target: TypedExpr; member: number }
  | { kind: 'entry'; target: TypedExpr; key: TypedExpr }
  | { kind: 'withEntry'; target: TypedExpr; key: TypedExpr; value: TypedExpr }
  | { kind: 'not'; operand: TypedExpr }
  | { kind: 'arithmetic'; operator: ArithmeticOperator; left: TypedExpr; right: TypedExpr }
  | { kind: 'order'; operator: OrderOperator; left: TypedExpr; right: TypedExpr }
  | { kind: 'logic'; operator: LogicOperator; left: TypedExpr; right: TypedExpr }
  /** `==` and `in`. */
  | { kind: 'oneOf'; target: TypedExpr; options: readonly TypedExpr[] }
  | { kind: 'is'; target: TypedExpr; tags: readonly number[] }
  | { kind: 'quantified'; quantifier: Quantifier; binder: Local; over: Bounds; body: TypedExpr }
  | { kind: 'actionIs'; actions: readonly number[] }
  | { kind: 'emits'; filters: readonly EmissionFilter[] }
  | { kind: 'rejected'; reason: string }
  /** Only in a policy, whose inputs are the parameters of action 0. */
  | { kind: 'unknown'; operand: TypedExpr }
>;

export type TypedPattern = Readonly<
  | { kind: 'any'; binder: Local | null }
  | { kind: 'constant'; value: Value }
  | { kind: 'constructor'; tag: number; fields: readonly TypedPattern[] }
>;

export interface TypedTimer {
  readonly name: string;
  readonly index: TypedExpr | null;
}

export type TypedBlock = readonly TypedStmt[];

export interface TypedArm {
  readonly pattern: TypedPattern;
  readonly body: TypedBlock;
}

export type TypedIntent = { readonly span: Span } & Readonly<
  | { kind: 'emit'; effect: number; args: readonly TypedExpr[] }
  | { kind: 'send'; target: TypedExpr; action: string; params: readonly Member[]; args: readonly TypedExpr[] }
  /** With `times`, the delay is that many of `delayMs`. */
  | {
      kind: 'after';
      delayMs: number;
      times: TypedExpr | null;
      action: number;
      args: readonly TypedExpr[];
      timer: TypedTimer;
    }
  | { kind: 'cancel'; timer: TypedTimer }
>;

export type TypedStmt =
  | TypedIntent
  | ({ readonly span: Span } & Readonly<
      | { kind: 'require'; condition: TypedExpr; reason: string }
      | { kind: 'reject'; reason: string }
      | { kind: 'let'; local: Local; value: TypedExpr }
      | { kind: 'write'; field: number; key: TypedExpr | null; value: TypedExpr }
      | { kind: 'if'; condition: TypedExpr; consequent: TypedBlock; alternate: TypedBlock }
      | { kind: 'match'; subject: TypedExpr; arms: readonly TypedArm[] }
      /** `over` is what it unrolls to, and is empty when its `max` is below its `min`. */
      | { kind: 'for'; binder: Local; over: Bounds; to: TypedExpr; body: TypedBlock }
    >);

/** One probe, or with `cases` one for each value of a liveness property's `forall`. */
export interface ProbeGroup {
  readonly cases: { readonly binder: Local; readonly over: Bounds } | null;
  readonly conditions: readonly TypedExpr[];
  /** Whether an `A implies B` with `A` false is told apart from a plain true. */
  readonly notesVacuity: boolean;
}

/** Where each thing in the description is declared. */
export interface Spans {
  readonly machine: Span;
  /** The handler, where there is one. */
  readonly actions: readonly Span[];
  readonly effects: readonly Span[];
  readonly properties: readonly Span[];
}

export interface TypedMachine {
  /** Without the module's path. */
  readonly name: string;
  readonly description: MachineDescription;
  readonly spans: Spans;
  readonly initial: readonly Value[];
  readonly terminal: TypedExpr | null;
  readonly guards: readonly { readonly condition: TypedExpr; readonly reason: string }[];
  /** One for each action. */
  readonly handlers: readonly (TypedBlock | null)[];
  readonly stateProbes: readonly ProbeGroup[];
  readonly stepProbes: readonly ProbeGroup[];
  /** A bound on the statements and expressions that one state's steps and probes evaluate. */
  readonly workPerState: number;
}

export type Analysis = {
  /** The names of `Surroundings.set` that are constants of the module, or of one that it uses. */
  readonly set: readonly string[];
} & (
  | {
      readonly ok: true;
      readonly parsed: Module;
      /** The module's own, and not those that it uses. */
      readonly machines: readonly TypedMachine[];
      readonly configurations: readonly TypedConfiguration[];
      /** Findings that need no search. */
      readonly problems: readonly Problem[];
    }
  | { readonly ok: false; readonly problems: readonly Problem[] }
);
