// What the author of a handler sees. It is published, so it imports nothing, and changes only by growing.

/** The target definitely did not act, and would answer the same again. The message goes to the ledger. */
export class Refused extends Error {
  override readonly name = 'Refused';
}

/** Where the machine reads no result, a handler may return anything. */
// biome-ignore lint/suspicious/noConfusingVoidType: `poly types` gives such an effect the result `void`.
export type Returned<Result> = Result | Promise<Result> | ([Result] extends [void] ? unknown : never);

export interface PutOptions {
  readonly audience?: string;
  readonly owner?: string;
}

/** What every handler is told, and may do. */
export interface AttemptContext {
  /** The idempotency key, the same on every attempt. */
  readonly key: string;
  /** From 1. */
  readonly attempt: number;
  readonly intent: string;
  readonly instance: string;
  /** The key that the instance was created with, if any. A webhook that brings it back can address the instance. */
  readonly instanceKey: string | null;
  /** The text of a `Content` that is in the payload, or that this attempt has put. */
  read(content: string): Promise<string>;
  readBytes(content: string): Promise<Uint8Array>;
  /** Stores a body, and gives its `Content`. Its source is this effect, and is never trusted. */
  put(body: string | Uint8Array, options?: PutOptions): Promise<string>;
}

export interface HostContext extends AttemptContext {
  /** Aborted at the effect's timeout, and when the runtime stops waiting. */
  readonly signal: AbortSignal;
}

/** Runs in the host program. A throw leaves the attempt in doubt, unless it is a `Refused`. */
export type HostHandler<Data = Readonly<Record<string, unknown>>, Result = unknown> = (
  data: Data,
  context: HostContext,
) => Returned<Result>;

export type Fields = Readonly<Record<string, string | number | boolean | undefined>>;

/** At most one of `json`, `form` and `body`. */
export interface RequestOptions {
  /** Default: `POST` with a body, and otherwise `GET`. */
  readonly method?: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly query?: Fields;
  readonly headers?: Fields;
  readonly json?: unknown;
  readonly form?: Fields;
  readonly body?: string | Uint8Array;
  /** Which of the handler's credentials to attach, or null for none. Default: its only one. */
  readonly credential?: string | null;
  /** Gives one of several writes a key of its own. It is a string literal in the handler's file. */
  readonly step?: string;
}

export interface HandlerResponse<Body = unknown> {
  readonly status: number;
  /** By their names in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly text: string;
  readonly bytes: Uint8Array;
  /** Null if the text is not JSON. */
  readonly json: Body;
}

/** What `request` rejects with. Its name is `Refused` where the target definitely refused. */
export interface RequestError extends Error {
  /** Absent if no response came. */
  readonly response?: HandlerResponse;
}

export interface HandlerContext extends AttemptContext {
  /** To a URL of the effect's targets, as the program writes it. Rejects unless the target answers `ok`. */
  request<Body = unknown>(url: string, options?: RequestOptions): Promise<HandlerResponse<Body>>;
  /** Throws a `Refused`. */
  refuse(reason: string): never;
}

/** The default export of a handler's file, which runs inside QuickJS. */
export type Handler<Data = Readonly<Record<string, unknown>>, Result = unknown> = (
  data: Data,
  context: HandlerContext,
) => Returned<Result>;
