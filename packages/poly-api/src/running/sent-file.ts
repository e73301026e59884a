// The list of what targets did in a history that a restore has lost.
import { readFileSync } from 'node:fs';
import { Failure, LINE_BREAK, messageOf } from '@poly-lang/core';
import { decodeText, isFields } from '@poly-lang/pins/files';
import type { Sent } from '@poly-lang/run';

function entryOf(line: string, where: string): Sent {
  try {
    const entry: unknown = JSON.parse(line);
    if (isFields(entry) && typeof entry.kind === 'string' && isFields(entry.data))
      return { kind: entry.kind, data: entry.data } as Sent;
  } catch {
    // Bad JSON and a wrong shape have the one cure below.
  }
  throw new Failure(
    `${where} is not an entry. Write one a line, as in {"kind": "payments.refund", "data": {"order": "A-1"}}.`,
  );
}

export function readSent(path: string): Sent[] {
  let text: string;
  try {
    text = decodeText(readFileSync(path));
  } catch (error) {
    throw new Failure(`Cannot read ${path}: ${messageOf(error)}. Check the path.`);
  }
  return text
    .split(LINE_BREAK)
    .flatMap((line, at) => (line.trim() === '' ? [] : entryOf(line, `Line ${at + 1} of ${path}`)));
}
