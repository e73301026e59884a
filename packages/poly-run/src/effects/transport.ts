// One HTTP request and its response. What they mean is decided in this package, and poly-io only moves the bytes.

export interface Outgoing {
  readonly url: URL;
  readonly method: string;
  /** By their names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Uint8Array | undefined;
  /** A connection that was kept open may have been closed meanwhile, which leaves a request in doubt. */
  readonly needsNewConnection: boolean;
  readonly responseBytesMax: number;
  readonly signal: AbortSignal;
  /** Asked once the connection stands, just before the first byte is written. */
  maySend(): boolean;
}

export interface Incoming {
  readonly status: number;
  /** By their names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  /** Null if it was too large, or broke off. */
  readonly body: Uint8Array | null;
}

/** A reason holds nothing of the request or the response. */
export type Delivery =
  | ({ readonly kind: 'response' } & Incoming)
  /** No byte of the request was written. */
  | { readonly kind: 'unsent'; readonly reason: string }
  | { readonly kind: 'broken'; readonly reason: string };

export interface Transport {
  /** It follows no redirect, repeats nothing and never rejects. It settles as soon as the signal is aborted. */
  send(request: Outgoing): Promise<Delivery>;
  close(): void;
}
