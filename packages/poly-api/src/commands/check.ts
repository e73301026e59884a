import { Failure } from '@poly-lang/core';
import type { Runner } from './command.ts';

export const run: Runner = async () => {
  throw new Failure('The checker is not built yet.');
};
