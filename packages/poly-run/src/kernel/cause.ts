import type { Cause } from '../store/rows.ts';
import type { Caller } from './context.ts';

export const causeOf = ({ kind, name }: Caller): Cause => ({ kind, name });

export const causeText = ({ kind, name }: Cause): string =>
  kind === 'host' ? 'the host program' : `the ${kind} ${name}`;
