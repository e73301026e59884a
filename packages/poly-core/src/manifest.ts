// `build/manifest.json`: all that the runtime needs besides the lowered modules and handlers, with `poly.json` resolved
// and its defaults filled in. It is stored by users, so a change to its meaning needs a new `format`.
import type { Json, JsonObject } from './description.ts';
import type { PolicyPlan } from './policy.ts';
import type { BudgetCap } from './syntax.ts';

export type CallerKind = 'person' | 'agent' | 'host';

export type HttpMethod = 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** Statuses that mean something else than they do by default. */
export interface StatusMeanings extends Readonly<Record<'ok' | 'refused' | 'inDoubt', readonly number[]>> {
  /** The target did not act, and may be asked again. Left out when empty, so that earlier builds keep their digests. */
  readonly retry?: readonly number[];
}

/** Each string in `path`, `query`, `headers` and `body` is a template, in which `{name}` stands for a value. */
export interface RequestPlan {
  readonly method: HttpMethod;
  /** In place of the URL's own. */
  readonly path: string | null;
  readonly query: JsonObject;
  readonly headers: Readonly<Record<string, string>>;
  readonly encoding: 'json' | 'form';
  /** Null for none. */
  readonly body: Json;
  /** For a field of the result, the keys that lead to it in the response. */
  readonly result: Readonly<Record<string, readonly string[]>>;
  readonly statuses: StatusMeanings;
}

/** Who carries out an effect. Paths are from the project's root, and are bound by the certificate. */
export type Performer =
  /** `url` is the effect's one `egress` target, or one under its targets. Without `request`, the payload is POSTed there as JSON. */
  | { readonly kind: 'http'; readonly url: string; readonly credential: string | null; readonly request?: RequestPlan }
  | { readonly kind: 'handler'; readonly file: string; readonly credentials: readonly string[] }
  | { readonly kind: 'host' };

/** What an effect's clauses ask of the gate. Amounts are decimal text, so that they are exact. */
export interface EffectLimits {
  /** The parameters that say who receives it. */
  readonly envelopes: readonly string[];
  /** `classes` runs from the lowest to the one that is named. `owner` is the parameter after `for`. */
  readonly audience: { readonly classes: readonly string[]; readonly owner: string | null } | null;
  readonly freshnessMs: number | null;
  readonly costs: readonly ({ readonly budget: string } & ({ readonly param: string } | { readonly amount: string }))[];
  readonly uses: readonly { readonly credential: string; readonly scopes: readonly string[] }[];
}

/** Modules that declare one name share the budget. */
export interface BudgetPlan {
  readonly name: string;
  readonly unit: string;
  readonly caps: readonly ({ readonly amount: string } & Pick<BudgetCap, 'period' | 'perScope'>)[];
  readonly onExhausted: 'deny' | 'escalate';
}

export interface EffectPlan {
  readonly name: string;
  readonly kind: string;
  readonly labels: readonly string[];
  /** Its `egress` targets. */
  readonly targets: readonly { readonly url: string; readonly exact: boolean }[];
  /** The bound on pauses and clock error: a keyed effect is not sent in the last this much of its window. */
  readonly marginMs: number;
  readonly performer: Performer;
  readonly limits?: EffectLimits;
}

export interface MachinePlan {
  /** `module.Machine` */
  readonly name: string;
  /** The paths of its source and of its lowered module. */
  readonly source: string;
  readonly module: string;
  /** In the order of the description's effects. */
  readonly effects: readonly EffectPlan[];
  /** What each kind of caller may dispatch. Completions and timer actions are never among them. */
  readonly callable: Readonly<Record<CallerKind, readonly string[]>>;
}

export interface ConfigurationPlan {
  /** `module.configuration-name` */
  readonly name: string;
  /** `machine` is a full name. In `state`, a `Ref` holds the `name` of an instance. */
  readonly instances: readonly { readonly name: string; readonly machine: string; readonly state: JsonObject }[];
}

export interface CredentialPlan {
  readonly name: string;
  /** The name of a variable, or the path of a file: absolute, or from the project's root. */
  readonly from: { readonly env: string } | { readonly file: string };
  readonly header: string;
  /** What goes before the secret, as `Bearer`; null for nothing. */
  readonly scheme: string | null;
}

export interface EnvironmentPlan {
  readonly name: string;
  /** A URL under `target` is sent to the same place under `base`. */
  readonly targets: readonly { readonly target: string; readonly base: string }[];
}

export interface SourcePlan {
  readonly name: string;
  readonly trusted: boolean;
  /** The names of the people and agents who may name it, besides the host program. */
  readonly keys: readonly string[];
}

export interface IssuerPlan {
  readonly issuer: string;
  readonly audience: string;
  /** What its subjects count as. */
  readonly caller: Exclude<CallerKind, 'host'>;
  /** Public JSON Web Keys. */
  readonly keys: readonly JsonObject[];
}

/** Where each escalation is announced. */
export interface WebhookPlan {
  readonly url: string;
  readonly credential: string | null;
}

/** Optional keys are left out where they are not used, so that a build keeps its bytes. */
export interface Manifest {
  readonly format: 1 | 2;
  readonly project: string;
  readonly machines: readonly MachinePlan[];
  readonly configurations: readonly ConfigurationPlan[];
  readonly credentials: readonly CredentialPlan[];
  readonly environments: readonly EnvironmentPlan[];
  readonly sources: readonly SourcePlan[];
  readonly issuers: readonly IssuerPlan[];
  /** An escalation that nobody answers is denied after this long. */
  readonly escalationMs: number;
  readonly webhook?: WebhookPlan;
  /** Every class that some module declares. */
  readonly audiences?: readonly string[];
  readonly budgets?: readonly BudgetPlan[];
  readonly policies?: readonly PolicyPlan[];
}
