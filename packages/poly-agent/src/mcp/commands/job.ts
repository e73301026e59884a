// What passes between the server and the thread of a call.
import { type JsonObject, printable } from '@poly-lang/core';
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
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  // By name, since a command that is bundled apart has its own copy of each class.
  const isExpected = name === 'UsageError' || name === 'Failure';
  const text = isExpected ? message : `An unexpected failure, which may be a bug in Poly: ${message}`;
  return { text: text.split('\n').map(printable).join('\n'), json: { error: text }, isError: true };
}
