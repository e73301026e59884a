import { Failure } from '@poly-lang/core';

/** More may be added. */
export type RuntimeErrorCode =
  /** Ill-typed data, or an argument that is not what the call takes. */
  | 'bad-request'
  | 'too-large'
  | 'not-found'
  /** This caller may not do that. */
  | 'forbidden'
  /** An `actionId` or a key was used before for something else. */
  | 'conflict'
  | 'busy'
  /** The store failed. A commit that was under way may have happened, so repeat the call with its `actionId`. */
  | 'unavailable'
  | 'closed'
  /** What `waitFor` waited for did not come in time. */
  | 'timeout';

/** A call to the runtime that took no step. A step that the machine rejects is a result, and not one of these. */
export class RuntimeError extends Failure {
  override readonly name = 'RuntimeError';
  readonly code: RuntimeErrorCode;
  constructor(code: RuntimeErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const closedError = (): RuntimeError => new RuntimeError('closed', 'The runtime is closed. Load it again.');
