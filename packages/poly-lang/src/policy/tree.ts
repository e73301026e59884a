import type { EffectClass, PolicyDecl, PolicyInput, PolicyItem } from '@poly-lang/core';
import type { TypedExpr, TypedMachine } from '../types/tree.ts';
import type { Type } from '../types/type.ts';

/** What a policy reads. An expression holds it as a `param`, by its position. */
export type TypedInput = { readonly name: string; readonly type: Type } & (
  | { readonly from: 'declared' }
  | { readonly from: 'labels'; readonly label: string }
  | Pick<PolicyInput, 'from' | 'machine' | 'field'>
);

type Of<Kind> = Extract<PolicyItem, { kind: Kind }>;

interface Obligation<Kind> {
  readonly item: Of<Kind>;
  /** The names of its inputs. */
  readonly reads: readonly string[];
}

export interface TypedRule extends Obligation<'rule'> {
  readonly when: TypedExpr | null;
  readonly require: TypedExpr;
}

export interface TypedMonitor extends Obligation<'monitor'> {
  /** One for each edge. */
  readonly conditions: readonly TypedExpr[];
}

export interface TypedPolicy {
  /** `module.policy-name` */
  readonly name: string;
  readonly decl: PolicyDecl;
  readonly inputs: readonly TypedInput[];
  readonly rules: readonly TypedRule[];
  readonly monitors: readonly TypedMonitor[];
  /** Their conditions, which are never lowered. */
  readonly nevers: readonly TypedExpr[];
}

export interface GovernedMachine {
  readonly machine: TypedMachine;
  /** In the order of the description's effects. */
  readonly effects: readonly { readonly kind: string; readonly class: EffectClass; readonly labels: string[] }[];
}
