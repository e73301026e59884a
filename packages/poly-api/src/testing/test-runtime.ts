// The test kit, as a test sees it.
import type { Json, JsonObject } from '@poly-lang/core';
import type { Notice, Waiting } from '@poly-lang/run/public';
import type { SigningCalls } from '../people/calls.ts';
import type { AnyProgram, Duration, LoadOptions, ProgramTypes, Runtime } from '../running/runtime.ts';

export interface TestOptions extends Pick<LoadOptions, 'environment' | 'onEvent' | 'onNotice'> {
  /** Where the clock starts. Default: `2030-01-01T00:00:00Z`. */
  readonly now?: Date | string | number;
  /** By the credential's name. Default: `test-secret-NAME`. Real secrets are never read. */
  readonly secrets?: Readonly<Record<string, string>>;
}

/** A request that an attempt made or tried to make. A kind of the host program has none of the HTTP parts. */
export interface RecordedRequest {
  readonly kind: string;
  /** The effect's payload. */
  readonly data: JsonObject;
  readonly instance: string;
  readonly intent: string;
  /** From 1. */
  readonly attempt: number;
  /** The idempotency key. */
  readonly key: string;
  /** The test's time, in milliseconds since 1970. */
  readonly at: number;
  readonly method?: string;
  readonly url?: string;
  /** By their names in lower case. */
  readonly headers?: Readonly<Record<string, string>>;
  /** As text. */
  readonly body?: string;
  /** The body again, where its `content-type` is JSON or a form. */
  readonly json?: Json;
  /** A name that ends in `[]`, or is repeated, has a list. */
  readonly form?: Readonly<Record<string, string | readonly string[]>>;
}

export interface ScriptedResponse {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly json?: unknown;
  readonly body?: string | Uint8Array;
}

export type Outcome =
  /** The target acted. `ok` is the JSON of its reply, or the host program's result. */
  | 'ok'
  | { readonly ok: unknown }
  /** It definitely did not act. */
  | 'refused'
  /** It could not be reached. */
  | 'unsent'
  /** The request went out and the reply never came, so the attempt is in doubt. */
  | 'lost'
  /** No answer until `reply`, the effect's timeout or `restart`. */
  | 'hold'
  | ScriptedResponse;

export type Scripted = Outcome | ((request: RecordedRequest) => Outcome | Promise<Outcome>);

type Kind<Program extends ProgramTypes> = keyof Program['effects'] & string;

export type { Allowed } from '../people/calls.ts';

/** An intent that waits for a person. */
export type InboxEntry = Waiting;

/** Signed by a person whom the kit makes up, or with `parent` by that mandate's holder. What has no end lasts 365 days. */
export type GateCalls<Program extends ProgramTypes = AnyProgram> = SigningCalls<Program>;

/** A `Runtime` whose effects, timers and messages move only in `settle`, `advance` and `waitFor`. */
export interface TestRuntime<Program extends ProgramTypes = AnyProgram> extends Runtime<Program>, GateCalls<Program> {
  /** Does all that is due now, and all that this leads to. Rejects if a request has no script. */
  settle(): Promise<void>;
  /** Moves the clock, and settles at each moment on the way at which something is due. */
  advance(time: Duration): Promise<void>;
  /** The test's time, in milliseconds since 1970. */
  now(): number;
  /** Each request of the kind takes the next outcome, and the last one stays. It replaces the kind's script. */
  script(kind: Kind<Program>, outcome: Scripted, ...later: Scripted[]): void;
  /** Answers the oldest request of the kind that is on `hold`, and settles. */
  reply(kind: Kind<Program>, outcome: Exclude<Outcome, 'hold'>): Promise<void>;
  /** Oldest first. */
  requests(kind?: Kind<Program>): RecordedRequest[];
  /** What an operator would have been told. */
  notices(): Notice[];
  /** Stops the runtime and starts another on the same store. Requests on `hold` are left in doubt. `secrets` replaces those that it names. */
  restart(options?: Pick<TestOptions, 'secrets'>): Promise<void>;
}
