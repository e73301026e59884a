// The running program, as a host program sees it. `poly types` writes the `Program` that makes each call typed.
import type { JsonObject } from '@poly-lang/core';
import type {
  Body,
  BodyOptions,
  Explanation,
  FeedEvent,
  Filed,
  HostHandler,
  InstancePage,
  InstanceView,
  KeyAddress,
  KeyedStep,
  LedgerEvent,
  ListOptions,
  Notice,
  PostgresPool,
  Status,
  StepResult,
  Waiting,
} from '@poly-lang/run/public';
import type { RuleJudgement, VerdictTally } from '../advice/calls.ts';
import type { KeyOptions, SigningCalls } from '../people/calls.ts';
import type { UpgradeOptions, UpgradeReport } from '../upgrade/result.ts';

export interface ProgramTypes {
  readonly machines: object;
  readonly effects: object;
  readonly configurations: object;
}

export interface AnyProgram {
  readonly machines: Record<
    string,
    { state: JsonObject; actions: Record<string, { data: object; claims: object | undefined }> }
  >;
  readonly effects: Record<string, { data: JsonObject; result: unknown }>;
  readonly configurations: Record<string, string>;
}

type Part<Whole, Name extends string> = Whole extends Record<Name, infer Found> ? Found : never;
type MachineName<Program extends ProgramTypes> = keyof Program['machines'] & string;
type StateOf<Program extends ProgramTypes, Name> = Part<Program['machines'][Name & MachineName<Program>], 'state'>;
type ActionsOf<Program extends ProgramTypes, Name> = Part<Program['machines'][Name & MachineName<Program>], 'actions'>;
type NamesIn<Actions> = Actions extends unknown ? keyof Actions & string : never;
type ActionIn<Actions, Name> = Actions extends unknown ? (Name extends keyof Actions ? Actions[Name] : never) : never;

/** A string, which as a type remembers its machine. Any other string is taken for an instance of any machine. */
export type InstanceId<Machine extends string = string> = string & { readonly machine?: Machine };

/** For a call that only reads. */
export type InstanceAddress<Machine extends string = string> =
  InstanceId<Machine> | Omit<KeyAddress<Machine>, 'create'>;

export interface DispatchOptions<Claims = object | undefined> {
  /** Names the request. Once a step with it is accepted, a repeat gives that result and takes no step. */
  readonly actionId?: string;
  /** Who is asking, as the host program has verified. */
  readonly claims?: Claims;
}

type Offered<Action> =
  Record<string, never> extends Part<Action, 'data'>
    ? [data?: Part<Action, 'data'>, options?: DispatchOptions<Part<Action, 'claims'>>]
    : [data: Part<Action, 'data'>, options?: DispatchOptions<Part<Action, 'claims'>>];

type WithState<Result, State> = Omit<Result, 'state'> & { readonly state: State };

export interface LoadOptions {
  /** A `postgres://` URL, a `pg` pool, which stays yours to end, or an SQLite file. Default: `.poly/store.db` in the project. */
  readonly store?: string | PostgresPool;
  /** The PostgreSQL schema of the store, made if it is missing. Default: the connection's current one. */
  readonly schema?: string;
  /** A lasting folder that is not restored with the store. Default: `.poly/anchor`, with a warning. */
  readonly anchor?: string;
  /** A name under `environments` in `poly.json`. */
  readonly environment?: string;
  /** Trust the project's development key. */
  readonly dev?: boolean;
  /** False to take calls only, and leave effects, timers and messages to other processes. */
  readonly worker?: boolean;
  /** Each ledger event that this process commits. */
  readonly onEvent?: (event: LedgerEvent) => void;
  /** What an operator should know. Default: a process warning. */
  readonly onNotice?: (notice: Notice) => void;
}

/** Milliseconds, or a time as a program writes it, such as `'30s'` or `'7d'`. */
export type Duration = number | `${number}${'ms' | 's' | 'm' | 'h' | 'd'}`;

export interface WaitOptions {
  /** Default: 30 s. `Infinity` is no limit. */
  readonly timeout?: Duration;
  readonly signal?: AbortSignal;
}

export interface EventsOptions {
  /** The `cursor` of the last event that was dealt with. Without one, it starts at the store's first event. */
  readonly after?: string | null;
  /** False to end at the newest event, and not wait for more. */
  readonly follow?: boolean;
  readonly signal?: AbortSignal;
}

/** The calls that are recorded under a caller's name. */
export type CallerRuntime<Program extends ProgramTypes = AnyProgram> = Pick<
  Runtime<Program>,
  'create' | 'deploy' | 'dispatch' | 'put'
>;

/** A call that fails rejects with `RuntimeError`; see its `code` for whether to repeat it. A step that the machine rejects is a result. */
export interface Runtime<Program extends ProgramTypes = AnyProgram> {
  /** The digest of the loaded build. */
  readonly build: string;
  /** With a `key`, gets or creates. `state` gives initial values as a configuration of the program does. */
  create<Name extends MachineName<Program>>(
    machine: Name,
    options?: { readonly key?: string; readonly state?: Partial<StateOf<Program, Name>> },
  ): Promise<{
    readonly id: InstanceId<Name>;
    readonly created: boolean;
    readonly seq: number;
    readonly state: StateOf<Program, Name>;
  }>;
  /** Creates all the instances of a configuration, wired as it was checked. With a `key`, gets or creates. */
  deploy<Name extends keyof Program['configurations'] & string>(
    configuration: Name,
    options?: { readonly key?: string },
  ): Promise<{
    readonly created: boolean;
    readonly instances: Readonly<Record<Program['configurations'][Name] & string, string>>;
  }>;
  /** To the instance that has this key. With `create: true` it is made if need be, in the step's own transaction. */
  dispatch<Name extends MachineName<Program>, Action extends NamesIn<ActionsOf<Program, Name>>>(
    address: KeyAddress<Name>,
    action: Action,
    ...offered: Offered<ActionIn<ActionsOf<Program, Name>, Action>>
  ): Promise<WithState<KeyedStep, StateOf<Program, Name>> & { readonly id: InstanceId<Name> }>;
  /** Settles once the step is durable. */
  dispatch<Name extends MachineName<Program>, Action extends NamesIn<ActionsOf<Program, Name>>>(
    id: InstanceId<Name>,
    action: Action,
    ...offered: Offered<ActionIn<ActionsOf<Program, Name>, Action>>
  ): Promise<WithState<StepResult, StateOf<Program, Name>>>;
  get<Name extends MachineName<Program>>(
    id: InstanceAddress<Name>,
  ): Promise<WithState<InstanceView, StateOf<Program, Name>>>;
  /** The same calls, made for the agent that has this name in the keyrings. What they cause needs its mandate. */
  asAgent(name: string): CallerRuntime<Program>;
  /** Gives the first state that fits: the present one, or one that any process steps to, however briefly. */
  waitFor<Name extends MachineName<Program>>(
    id: InstanceAddress<Name>,
    predicate: (state: StateOf<Program, Name>) => unknown,
    options?: WaitOptions,
  ): Promise<{ readonly seq: number; readonly state: StateOf<Program, Name> }>;
  /** Every event of the store, in one order that is the same for all readers. Following ends when the runtime is closed. */
  events(options?: EventsOptions): AsyncGenerator<FeedEvent, void, undefined>;
  list(options?: ListOptions): Promise<InstancePage>;
  /** A page of one instance's events, after a position. */
  ledger(
    id: InstanceAddress,
    options?: { readonly after?: number; readonly limit?: number },
  ): Promise<(LedgerEvent & { readonly hash: string })[]>;
  /** Stores a body, and gives the `Content` that names it. */
  put(bytes: Uint8Array | string, options?: BodyOptions): Promise<string>;
  /** Undefined if there is none, or it was erased. */
  read(content: string): Promise<Body | undefined>;
  /** Performs a kind that `poly.json` hands to the host program. Its intents wait until some process does. */
  handle<Kind extends keyof Program['effects'] & string>(
    kind: Kind,
    handler: HostHandler<Part<Program['effects'][Kind], 'data'>, Part<Program['effects'][Kind], 'result'>>,
  ): void;
  /** Unlocks a key, and gives the calls that sign with it. An agent's may only pass on a mandate, and take that back. */
  withKey(options?: KeyOptions): Promise<SigningCalls<Program>>;
  /** Takes a record that was signed elsewhere. It counts only by its signature. */
  file(envelope: unknown): Promise<Filed>;
  /** The effects that wait for a person, oldest first. */
  inbox(): Promise<Waiting[]>;
  /** What `poly why --json` prints. */
  why(intent: string): Promise<Explanation>;
  /** The latest judgement of each mined rule, oldest first. */
  adjudications(): Promise<RuleJudgement[]>;
  /** What `poly verdict --list --json` prints. */
  verdicts(): Promise<VerdictTally>;
  /** Moves to the loaded build each instance that its check covers, and says why the others stay. */
  upgrade(options?: UpgradeOptions): Promise<UpgradeReport>;
  status(): Promise<Status>;
  /** Finishes the calls that it has taken. Attempts that are unanswered after `graceMs` (10 s) are left in doubt. */
  close(options?: { readonly graceMs?: number }): Promise<void>;
}
