// Finds the witnesses in a file: the output of `poly check --json`, diagnostics, a bare witness or a saved run.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Failure, isObject, type Json, type JsonObject, messageOf } from '@poly-lang/core';
import { causeOf } from './files.ts';

export interface RecordedStep {
  readonly instance: string | undefined;
  /** Undefined for an input. */
  readonly sentAt: number | null | undefined;
  readonly action: string;
  readonly data: Json;
  readonly claims: Json | undefined;
  readonly wasAccepted: boolean;
  readonly rejectReason: string | undefined;
  readonly state: Json | undefined;
  readonly intents: Json | undefined;
}

export interface Recording {
  readonly code: string | undefined;
  readonly subject: string | undefined;
  readonly machine: string | undefined;
  readonly file: string | undefined;
  readonly steps: readonly RecordedStep[];
  readonly loop: number | undefined;
  /** Where the steps start, if that is not the initial state because earlier ones are left out. */
  readonly resumesIn: Json | undefined;
}

export interface Recordings {
  readonly recordings: readonly Recording[];
  readonly set: ReadonlyMap<string, string>;
}

const textOf = (json: Json | undefined): string | undefined => (typeof json === 'string' ? json : undefined);

const isPosition = (json: Json | undefined, max: number): json is number =>
  typeof json === 'number' && Number.isInteger(json) && json >= 0 && json <= max;

const STEP_KINDS: readonly Json[] = ['accepted', 'rejected', 'unhandled'];

function stepOf(json: Json, at: number, damaged: (how: string) => never): RecordedStep {
  if (!isObject(json) || typeof json.action !== 'string') return damaged(`step ${at + 1} has no \`action\``);
  const { action, instance, sentAt, data = {}, claims, stepKind = 'accepted', rejectReason, state } = json;
  if (!STEP_KINDS.includes(stepKind)) damaged(`the \`stepKind\` of step ${at + 1} is none of ${STEP_KINDS.join(', ')}`);
  if (sentAt !== undefined && sentAt !== null && !isPosition(sentAt, at - 1))
    damaged(`the \`sentAt\` of step ${at + 1} is not the position of an earlier step`);
  return {
    instance: textOf(instance),
    sentAt: sentAt as RecordedStep['sentAt'],
    action,
    data,
    claims,
    wasAccepted: stepKind === 'accepted',
    rejectReason: textOf(rejectReason),
    state,
    intents: json.intents,
  };
}

function recordingOf(holder: JsonObject, name: string): Recording {
  const damaged = (how: string): never => {
    throw new Failure(`The witness in ${name} is damaged: ${how}. Save it again.`);
  };
  const witness = holder.witness ?? holder;
  if (!isObject(witness) || !Array.isArray(witness.steps)) return damaged('it has no list of `steps`');
  const { steps, loop, omitted, initial } = witness;
  if (loop !== undefined && loop !== null && !isPosition(loop, steps.length))
    damaged('its `loop` is not a position in its steps');
  if (omitted && !isObject(initial)) damaged('it leaves out steps, and has no `initial` state');
  return {
    code: textOf(holder.code),
    subject: textOf(holder.subject),
    machine: textOf(holder.machine),
    file: textOf(holder.file),
    steps: steps.map((step: Json, at: number) => stepOf(step, at, damaged)),
    loop: (loop ?? undefined) as number | undefined,
    resumesIn: omitted ? initial : undefined,
  };
}

function parseRecordings(text: string, name: string): Recordings {
  const advice = 'Save one with `poly check --json`, or with `save` in `poly try`.';
  let json: Json;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new Failure(`${name} ${text.trim() ? `is not JSON (${messageOf(error)})` : 'is empty'}. ${advice}`);
  }
  const top = isObject(json) ? json : {};
  const holders = ([top.diagnostics ?? json] as Json[]).flat().filter(isObject);
  const recordings = holders.filter((each) => each.witness || each.steps).map((each) => recordingOf(each, name));
  const verdict = typeof top.verdict === 'string' ? `: its verdict is ${top.verdict}` : '';
  if (recordings.length === 0) throw new Failure(`${name} holds no witness${verdict}. ${advice}`);
  const set = Object.entries(isObject(top.set) ? top.set : {});
  return { recordings, set: new Map(set.map(([constant, value]) => [constant, String(value)])) };
}

/** Windows PowerShell redirects output as UTF-16. */
function decodeJson(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const isLittle = first === 0xff || (first !== 0 && second === 0);
  return new TextDecoder(isLittle ? 'utf-16le' : first === 0xfe || first === 0 ? 'utf-16be' : 'utf-8').decode(bytes);
}

export function readRecordings(path: string, cwd: string): Recordings {
  let text: string;
  try {
    text = decodeJson(readFileSync(resolve(cwd, path)));
  } catch (error) {
    throw new Failure(`Cannot read ${path}: ${causeOf(error)}`);
  }
  return parseRecordings(text, path);
}

/** A pipe may be slow to fill, and reading it at once would then fail. */
export async function receiveRecordings(input: AsyncIterable<Uint8Array>): Promise<Recordings> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of input) chunks.push(chunk);
  return parseRecordings(decodeJson(Buffer.concat(chunks)), 'standard input');
}
