// One HTTP request and its reply as plain values, so that the routes know no socket and the server knows no route.

/** The `code` of an error's reply, and its status. Clients switch on these. More may be added. */
export const ERROR_STATUSES = {
  'bad-request': 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  'method-not-allowed': 405,
  timeout: 408,
  conflict: 409,
  'too-large': 413,
  'headers-too-large': 431,
  internal: 500,
  busy: 503,
  unavailable: 503,
  closed: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUSES;

export interface Refusal {
  readonly code: ErrorCode;
  /** Names the cause and the fix. */
  readonly message: string;
}

export interface HttpRequest {
  readonly method: string;
  /** The path and query, as they were sent. */
  readonly target: string;
  /** By lower-case name, with each value of a header that was repeated. */
  readonly headers: Readonly<Record<string, readonly string[] | undefined>>;
  /** Nothing is held until this is called, so a stranger's body costs no memory. Call it at most once. */
  readBody(bytesMax: number): Promise<Uint8Array | Refusal>;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

export function jsonReply(status: number, json: object, headers: HttpReply['headers'] = {}): HttpReply {
  return { status, headers: { 'content-type': 'application/json', ...headers }, body: `${JSON.stringify(json)}\n` };
}

export function refusalReply({ code, message }: Refusal, headers: HttpReply['headers'] = {}): HttpReply {
  const status = ERROR_STATUSES[code];
  return jsonReply(
    status,
    { error: { code, message } },
    {
      ...(status === 401 && { 'www-authenticate': 'Bearer' }),
      ...(status === 503 && { 'retry-after': '1' }),
      ...headers,
    },
  );
}
