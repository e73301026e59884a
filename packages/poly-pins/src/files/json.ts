// Reads the JSON files that people can edit, and says which key is wrong.
import { readFileSync } from 'node:fs';
import { Failure, isObject, messageOf } from '@poly-lang/core';
import { targetOf } from './disk.ts';
import { faultIn } from './paths.ts';

const JSON_BYTES_MAX = 256 * 1024 * 1024;

export type Fields = Readonly<Record<string, unknown>>;

export type Reading<T> = { readonly ok: true; readonly value: T } | { readonly ok: false; readonly reason: string };

export const isFields: (value: unknown) => value is Fields = isObject;

export const fieldsOrNone = (value: unknown): Fields => (isFields(value) ? value : {});

/** Windows tools save JSON with a byte-order mark, and PowerShell as UTF-16. */
export function decodeText(bytes: Buffer): string {
  if (bytes[0] === 0xfe && bytes[1] === 0xff && bytes.length % 2 === 0) return decodeText(Buffer.from(bytes).swap16());
  return bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8').replace(/^\uFEFF/, '');
}

/** For text in which a fault needs no message. */
export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function parseJson(bytes: Buffer): unknown {
  const text = decodeText(bytes);
  try {
    return JSON.parse(text);
  } catch (error) {
    if (/^<{7} /m.test(text)) throw new Failure('it holds the markers of an unfinished merge');
    throw new Failure(text.trim() === '' ? 'it is empty' : `it is not JSON (${messageOf(error).replace(/\s+/g, ' ')})`);
  }
}

/** `shape` throws `Failure` at what it does not accept. */
export function readJson<T>(file: string, shape: (json: unknown) => T): Reading<T> {
  try {
    const stats = targetOf(file);
    if (!stats?.isFile()) return { ok: false, reason: stats ? 'it is not a file' : 'it is missing' };
    if (stats.size > JSON_BYTES_MAX) return { ok: false, reason: 'it is larger than 256 MiB' };
    return { ok: true, value: shape(parseJson(readFileSync(file))) };
  } catch (error) {
    if (error instanceof Failure || (error instanceof Error && 'syscall' in error)) {
      return { ok: false, reason: error.message };
    }
    throw error;
  }
}

export function fieldsAt(value: unknown, where: string): Fields {
  if (!isFields(value)) throw new Failure(`${where} must be an object`);
  return value;
}

export function listAt<T>(value: unknown, where: string, item: (value: unknown, where: string) => T): T[] {
  if (!Array.isArray(value)) throw new Failure(`${where} must be a list`);
  return value.map((each, at) => item(each, `${where}[${at}]`));
}

export function textAt(value: unknown, where: string, form = /^/, formName = 'a string'): string {
  if (typeof value !== 'string' || !form.test(value)) throw new Failure(`${where} must be ${formName}`);
  return value;
}

export function flagAt(value: unknown, where: string): boolean {
  if (typeof value !== 'boolean') throw new Failure(`${where} must be true or false`);
  return value;
}

export function pathAt(value: unknown, where: string): string {
  const path = textAt(value, where);
  const fault = faultIn(path);
  if (fault) throw new Failure(`${where} ${fault}`);
  return path;
}

export const sha256At = (value: unknown, where: string): string =>
  textAt(value, where, /^[0-9a-f]{64}$/, '64 lower-case hex digits');

/** The top of one of Poly's own files, all of which are at format 1. */
export function formatOne(json: unknown): Fields {
  const fields = fieldsAt(json, 'its top level');
  if (typeof fields.format === 'number' && fields.format > 1) {
    throw new Failure(`it has format ${fields.format}, which needs a newer Poly`);
  }
  if (fields.format !== 1) throw new Failure('format must be 1');
  return fields;
}

/** Indented JSON in which a list's items with no parts of their own take one line each, so that a diff reads well. */
export function formatRecord(record: object): string {
  const format = (value: unknown, indent: string): string => {
    const inner = `${indent}  `;
    const block = (open: string, lines: string[], close: string): string =>
      lines.length === 0 ? open + close : `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`;
    if (Array.isArray(value)) {
      const items = value.map((item) => format(item, inner));
      return block('[', items, ']');
    }
    if (!isFields(value)) return JSON.stringify(value);
    const entries = Object.entries(value).filter(([, part]) => part !== undefined);
    const lines = entries.map(([key, part]) => `${JSON.stringify(key)}: ${format(part, inner)}`);
    const flat = entries.every(([, part]) => typeof part !== 'object' || part === null);
    return flat ? `{ ${lines.join(', ')} }` : block('{', lines, '}');
  };
  return `${format(record, '')}\n`;
}
