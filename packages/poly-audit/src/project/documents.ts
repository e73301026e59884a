// Reads JSON and YAML that anyone may have written. A message never quotes the file, which may hold a credential.
import { Failure } from '@poly-lang/core';
import { decodeText, type Fields, fieldsAt, fieldsOrNone, type Reading } from '@poly-lang/pins/files';
import type { Disk } from './disk.ts';

export function attempt<T>(work: () => T): Reading<T> {
  try {
    return { ok: true, value: work() };
  } catch (error) {
    if (error instanceof Failure) return { ok: false, reason: error.message };
    throw error;
  }
}

export function orNothing<T>(work: () => T): T | undefined {
  const reading = attempt(work);
  return reading.ok ? reading.value : undefined;
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

export function plainText(bytes: Buffer): string {
  const decoded = decodeText(bytes);
  const text = decoded.includes('\r') ? decoded.replace(/\r+\n?/g, '\n') : decoded;
  const marker = /^(?:<{7}|>{7})(?: |$)/m.exec(text);
  if (marker) throw new Failure(`line ${lineAt(text, marker.index)} has the conflict marker of an unfinished merge`);
  if (text.includes('\0')) throw new Failure('it is not text');
  return text;
}

export const textIn = (disk: Disk, path: string): string => plainText(disk.read(path));

export function jsonFields(text: string): Fields {
  if (text.trim() === '') throw new Failure('it is empty');
  try {
    return fieldsAt(JSON.parse(text), 'its top level');
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const position = /position (\d+)/.exec(error.message)?.[1];
    if (/end of JSON/.test(error.message) || Number(position) >= text.trimEnd().length) {
      throw new Failure('it is cut short: the JSON does not end');
    }
    throw new Failure(`it is not JSON${position ? ` from line ${lineAt(text, Number(position))} on` : ''}`);
  }
}

export const jsonIn = (disk: Disk, path: string): Fields => jsonFields(textIn(disk, path));

export const textOrNone = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const textsIn = (value: unknown): string[] =>
  (Array.isArray(value) ? value : [value]).filter((item) => typeof item === 'string');

/** The entries of an object whose values are strings. */
export const textEntries = (value: unknown): [string, string][] =>
  Object.entries(fieldsOrNone(value)).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
