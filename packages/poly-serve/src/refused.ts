import { clipped, type ErrorCode, type Refusal } from '@poly-lang/core';
import { RuntimeError } from '@poly-lang/run';

/** A request that a route will not take. The message goes to the client, and never to the log. */
export class Refused extends Error implements Refusal {
  readonly code: ErrorCode;
  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** Enough of a client's text to know it by. */
export const quoted = (text: string): string => JSON.stringify(clipped(text, 60));

/** The cause of a failure on our side is for the operator, since it can name hosts and files. */
export function refusalOf(error: unknown): Refusal {
  if (error instanceof RuntimeError && error.code === 'unavailable') {
    const message =
      'The store cannot be reached. This call may have been committed, so repeat it with its actionId or key.';
    return { code: 'unavailable', message };
  }
  // No route waits for a state.
  if ((error instanceof Refused || error instanceof RuntimeError) && error.code !== 'timeout')
    return { code: error.code, message: error.message };
  return { code: 'internal', message: "The server failed. The cause is in the server's log." };
}
