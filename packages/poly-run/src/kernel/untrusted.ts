import { Failure } from '@poly-lang/core';
import { RuntimeError } from '../errors.ts';

/** For what needs a build. Undefined if that is no longer trusted, while a failure of the store is still thrown. */
export const unlessUntrusted = <Result>(needsBuild: Promise<Result>): Promise<Result | undefined> =>
  needsBuild.catch((error: unknown) => {
    if (error instanceof RuntimeError ? error.code === 'forbidden' : error instanceof Failure) return undefined;
    throw error;
  });
