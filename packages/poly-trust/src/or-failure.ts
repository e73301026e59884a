import { Failure } from '@poly-lang/core';

/** For a caller to whom a record that does not verify is an answer, and no reason to stop. */
export function orFailure<Result>(work: () => Result): Result | Failure {
  try {
    return work();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}
