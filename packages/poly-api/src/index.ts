export { Failure, UsageError } from '@poly-lang/core';
