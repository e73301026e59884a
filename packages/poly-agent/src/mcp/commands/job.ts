// What passes between the server and the thread of a call.
import { isExpected, type JsonObject, printable } from '@poly-lang/core';
import type { Answer } from '../tool.ts';
import type { Offer } from './offered.ts';

export interface Job {
  readonly root: string;
  readonly offer: Offer;
  readonly args: JsonObject;
}

export type Report =
  { readonly kind: 'progress'; readonly line: string } | { readonly kind: 'done'; readonly answer: Answer };

export function failureAnswer(error: unknown): Answer {
  const message = error instanceof Error ? error.message : String(error);
  const text = isExpected(error) ? message : `An unexpected failure, which may be a bug in Poly: ${message}`;
  return { text: text.split('\n').map(printable).join('\n'), json: { error: text }, isError: true };
}
