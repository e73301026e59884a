// What a machine declares, with every name, type and domain worked out. The compiler and poly-ref each produce one
// from the parsed tree, and the check refuses the program unless the two are equal.
import type { CompletionOutcome, EffectClass } from './syntax.ts';

/**
 * A value means something only beside its shape.
 *
 * | Shape | Value |
 * |---|---|
 * | bool, string | itself |
 * | int | a safe integer, never -0 |
 * | conf | thousandths, 0 to 1000 |
 * | identity | a non-empty string, or null for `none` |
 * | union with no payload in any constructor | the constructor's position |
 * | other union | [position, ...payload in declared order] |
 * | record | its fields in declared order |
 * | map | its entries in key order |
 */
export type Value = boolean | number | string | null | readonly Value[];

export interface Bounds {
  readonly min: number;
  readonly max: number;
}

/** Listed values keep their text order, without repeats. On a compound value the list replaces its parts' domains. */
export type Check = { readonly disclosed: boolean } & (
  | ({ readonly kind: 'range' } & Bounds)
  | { readonly kind: 'values'; readonly values: readonly Value[] }
);

export interface Place {
  readonly name: string;
  readonly shape: Shape;
}

export interface ConstructorShape {
  readonly name: string;
  readonly fields: readonly Place[];
}

/** A type with its domain. A map's `check` clause sits on its innermost entry shape. */
export type Shape =
  | { readonly kind: 'bool'; readonly check: Check | null }
  | { readonly kind: 'string'; readonly check: Check | null }
  /**
   * `bounds` is null for `int`. Only a `quantity` has that key, which is its name. Its `check` then lists the least of
   * each stretch, ascending, and is `disclosed`, since every value of the type is let in.
   */
  | { readonly kind: 'int'; readonly bounds: Bounds | null; readonly check: Check | null; readonly quantity?: string }
  /** The thousandths that the check offers, ascending. They stand for all: no Conf is outside its domain. */
  | { readonly kind: 'conf'; readonly points: readonly number[] }
  | {
      readonly kind: 'identity';
      /** `Principal`, `Content`, an opaque type's name, or `Ref<M>`. */
      readonly type: string;
      /** Not counting `self` or `none`. */
      readonly standIns: number;
      readonly self: boolean;
      /** Whether `none` is in the domain here. Always so in the state and in an effect's parameters. */
      readonly none: boolean;
    }
  | {
      readonly kind: 'union';
      readonly name: string;
      readonly constructors: readonly ConstructorShape[];
      readonly check: Check | null;
    }
  | { readonly kind: 'record'; readonly name: string; readonly fields: readonly Place[]; readonly check: Check | null }
  /** `keys` names the constructors of an enum key, and is null for `0..size-1`. */
  | { readonly kind: 'map'; readonly size: number; readonly keys: readonly string[] | null; readonly entry: Shape };

export interface ActionDescription {
  readonly name: string;
  readonly params: readonly Place[];
  /** Null unless the handler says `by`. */
  readonly claims: readonly Place[] | null;
  readonly handled: boolean;
}

export type CompletionArgument =
  | { readonly kind: 'constant'; readonly value: Value }
  | { readonly kind: 'param'; readonly param: number }
  | { readonly kind: 'result'; readonly field: string };

export interface Completion {
  readonly outcome: CompletionOutcome;
  readonly action: number;
  /** In the order of the action's parameters. */
  readonly args: readonly CompletionArgument[];
}

export type Idempotence =
  | { readonly kind: 'header'; readonly header: string; readonly windowMs: number }
  | { readonly kind: 'nature'; readonly nature: string };

/** Defaults are filled in. A decision has one attempt, the default base and its own timeout. */
export interface EffectDescription {
  readonly name: string;
  readonly kind: string;
  readonly class: EffectClass;
  readonly params: readonly Place[];
  readonly attempts: number;
  readonly baseMs: number;
  readonly timeoutMs: number;
  readonly idempotence: Idempotence | null;
  readonly oncePer: readonly string[];
  /** In text order. */
  readonly completions: readonly Completion[];
}

/** `count("k") < n` has the limit n - 1. */
export type PathRule =
  | { readonly kind: 'count'; readonly effectKind: string; readonly limit: number }
  | { readonly kind: 'before'; readonly earlier: string; readonly later: string };

export interface FairMember {
  readonly action: number;
  readonly perData: boolean;
}

/**
 * Each property owns some probes, which are numbered in the order of the properties.
 *
 * | Property | State probes | Step probes |
 * |---|---|---|
 * | invariant | its truth | |
 * | reachable | 0 or 1 | |
 * | step, reject | | its truth |
 * | never | its `while` (true without one) | whether the step emits the effect with those values |
 * | liveness | for each case: the left of `leads to` (true for `eventually`), then the goal | |
 */
export type PropertyDescription = { readonly name: string } & (
  | { readonly kind: 'invariant' | 'reachable' | 'step' | 'reject' }
  | { readonly kind: 'never'; readonly effect: number }
  | { readonly kind: 'path'; readonly rules: readonly PathRule[]; readonly per: string | null }
  | {
      readonly kind: 'liveness';
      readonly eventually: boolean;
      /** One for each value of the leading `forall`, in order; otherwise 1. */
      readonly cases: number;
      readonly fair: readonly (readonly FairMember[])[];
    }
);

/** False, true, or true only because the whole invariant, step or reject property is `A implies B` and `A` is false. */
export type Truth = 0 | 1 | 2;

/** Every list is in text order. Decisions are among the effects. */
export interface MachineDescription {
  /** `module.Machine`, with the module that declares it. */
  readonly name: string;
  readonly service: boolean;
  readonly fields: readonly Place[];
  readonly actions: readonly ActionDescription[];
  readonly effects: readonly EffectDescription[];
  readonly properties: readonly PropertyDescription[];
}

/** Every list is in text order, with a group or `g[*]` spread out in ascending order. */
export interface ConfigurationDescription {
  /** `module.configuration-name` */
  readonly name: string;
  /** `name` is `x` or `g[0]`, and is also the value of the instance's `Ref`. `machine` is as the module names it. */
  readonly instances: readonly { readonly name: string; readonly machine: string }[];
  /** Without repeats. `action` is a position among the actions of the instance's machine. */
  readonly inputs: readonly { readonly instance: number; readonly action: number }[];
  readonly transit: number;
  /**
   * Invariants, `reachable` and liveness, with probes as for a machine. In `fair`, `action` is a position in `inputs`,
   * and a group that has `g[*]` is already one group for each index.
   */
  readonly properties: readonly PropertyDescription[];
}

/** `index` is empty for a plain key, and holds one value for `key[e]`. */
export interface Timer {
  readonly name: string;
  readonly index: readonly Value[];
}

/** Arguments are in the order of the parameters. `emit` stands for `decide` too. */
export type Intent =
  | { readonly kind: 'emit'; readonly effect: number; readonly args: readonly Value[] }
  | { readonly kind: 'send'; readonly target: Value; readonly action: string; readonly args: readonly Value[] }
  | {
      readonly kind: 'after';
      readonly delayMs: number;
      readonly action: number;
      readonly args: readonly Value[];
      readonly timer: Timer;
    }
  | { readonly kind: 'cancel'; readonly timer: Timer };

export type Json = boolean | number | string | null | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json };
