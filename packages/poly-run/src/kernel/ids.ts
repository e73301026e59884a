// No caller's text is an id, so none reaches a column of the store.
import { randomUUID } from 'node:crypto';
import { digestOf } from '@poly-lang/trust';
import { RuntimeError } from '../errors.ts';
import type { TimerRow } from '../store/rows.ts';

const NAME_LENGTH_MAX = 512;

export const randomId = (): string => randomUUID().replaceAll('-', '');

/** The same for the same parts, so that two workers that race to make a row collide on it. */
export const derivedId = (...parts: readonly unknown[]): string => digestOf(parts).slice(0, 32);

export const keyedId = (project: string, machine: string, key: string): string =>
  derivedId('instance', project, machine, key);

export const actionRowId = (instance: string, actionId: string): string => derivedId('action', instance, actionId);

export const timerId = (instance: string, { key, index }: Pick<TimerRow, 'key' | 'index'>): string =>
  derivedId('timer', instance, key, index === undefined ? [] : [index]);

export const isInstanceId = (text: unknown): boolean => typeof text === 'string' && /^[\da-f]{32}$/.test(text);

export const isIntentId = (text: unknown): text is string =>
  typeof text === 'string' && /^[\da-f]{24}-\d{1,9}$/.test(text);

export const isBodyId = (text: unknown): text is string => typeof text === 'string' && /^[\da-f]{64}$/.test(text);

export function noInstance(id: unknown): RuntimeError {
  return new RuntimeError(
    'not-found',
    `There is no instance ${JSON.stringify(String(id).slice(0, 100))}. Use an id that \`create\` gave; \`poly ls\` lists them.`,
  );
}

/** A key, an `actionId` or the like, where one is given. */
export function optionalName(what: string, given: unknown): string | undefined {
  if (given === undefined || (typeof given === 'string' && given !== '' && given.length <= NAME_LENGTH_MAX))
    return given;
  throw new RuntimeError('bad-request', `\`${what}\` must be a string of 1 to ${NAME_LENGTH_MAX} characters.`);
}
