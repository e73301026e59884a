import { Failure } from '@poly-lang/core';
import { RuntimeError } from '../errors.ts';

/** Whether a build could not be had because it is no longer trusted, and not because the store failed. */
export const isUntrusted = (error: unknown): error is Failure =>
  error instanceof RuntimeError ? error.code === 'forbidden' : error instanceof Failure;

/** For what needs a build. Undefined if that is no longer trusted. */
export const unlessUntrusted = <Result>(needsBuild: Promise<Result>): Promise<Result | undefined> =>
  needsBuild.catch((error: unknown) => {
    if (isUntrusted(error)) return undefined;
    throw error;
  });
