import { resolve } from 'node:path';
import { Failure } from '@poly-lang/core';
import { assemble } from './assemble.ts';
import { Collector } from './collector.ts';
import type { Roles } from './columns.ts';
import { readCsv } from './csv.ts';
import { LogFault, Notes } from './faults.ts';
import { readJsonLines } from './json-lines.ts';
import type { Log, ReadOptions } from './log.ts';
import { openText, peek } from './text.ts';
import { readXes } from './xes.ts';

const HEAD_LETTERS = 2 ** 16;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file. Check the path.',
  ENOTDIR: 'a part of its path is not a folder. Check the path.',
  EISDIR: 'it is a folder. Name one log in it.',
  EACCES: 'permission is denied. Make it readable.',
  Z_BUF_ERROR: 'the gzip data is cut short. Copy or compress the log again.',
  Z_DATA_ERROR: 'the gzip data is damaged. Copy or compress the log again.',
};

/** The content decides the format, because a pipe has no name and many an export has the wrong one. */
async function readEvents(file: string, text: AsyncIterable<string>, collector: Collector): Promise<Roles | null> {
  const [first, pieces] = await peek(text, HEAD_LETTERS);
  const head = first.join('');
  if (head.trim() === '') return null;
  if (/^\s*<[?!\w][^,;\t]*[\s>]/.test(head)) return readXes(head, pieces, collector);
  if (/^\s*\[\s*[{\]]/.test(head))
    throw new LogFault(1, "this is one JSON array. Put each event on a line of its own, as `jq -c '.[]'` does.");
  const isJson =
    /^(?:\s|(?:#|\/\/).*\n)*\{\s*["}]/.test(head) ||
    /^(?:[^"\n]*\n){1,10}\{ ?"[^"]/.test(head) ||
    (/\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(file) && /^\s*\{/m.test(head));
  return isJson ? readJsonLines(pieces, collector) : readCsv(head, pieces, collector);
}

/** `-` is standard input. Throws `Failure` for a log that cannot be read with certainty. */
export async function readLog(file: string, cwd: string, options: ReadOptions = {}): Promise<Log> {
  const name = file === '-' ? 'standard input' : file;
  const collector = new Collector(options, new Notes());
  try {
    const text = await openText(file === '-' ? null : resolve(cwd, file), collector.notes);
    const roles = await readEvents(file, text, collector);
    const time = roles?.day ? `${roles.day}, ${roles.time}` : (roles?.time ?? null);
    return assemble(collector, { case: roles?.case ?? null, activity: roles?.activity ?? null, time });
  } catch (error) {
    if (error instanceof LogFault)
      throw new Failure(`${name}${error.line === null ? '' : `, line ${error.line}`}: ${error.message}`);
    const { code, errno, message } = error as NodeJS.ErrnoException;
    if (errno === undefined) throw error;
    throw new Failure(`Cannot read ${name}: ${CAUSES[code ?? ''] ?? message}`);
  }
}
