export interface ServerLimits {
  /** One more is closed as it arrives. */
  readonly connectionsMax: number;
  /** Requests that are being read or worked on. */
  readonly inFlightMax: number;
  /** Unanswered requests on one connection. One more closes it. */
  readonly pipelinedMax: number;
  /** The bodies and replies that are in memory, together. */
  readonly heldBytesMax: number;
  readonly headerBytesMax: number;
  readonly headersTimeoutMs: number;
  /** For a whole request to arrive. */
  readonly requestTimeoutMs: number;
  /** For the client to take a whole reply. */
  readonly replyTimeoutMs: number;
}

export const SERVER_LIMITS: ServerLimits = {
  connectionsMax: 1024,
  inFlightMax: 256,
  pipelinedMax: 16,
  heldBytesMax: 64 * 2 ** 20,
  headerBytesMax: 16 * 2 ** 10,
  headersTimeoutMs: 10_000,
  requestTimeoutMs: 30_000,
  replyTimeoutMs: 30_000,
};
