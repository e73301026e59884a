import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { Failure, messageOf, showNumber, UsageError } from '@poly-lang/core';
import { decode } from '@poly-lang/project';

const DESCRIPTION_BYTES_MAX = 1024 * 1024;

async function readCapped(name: string, stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const piece of stream) {
      pieces.push(piece);
      bytes += piece.length;
      if (bytes > DESCRIPTION_BYTES_MAX) break;
    }
  } catch (error) {
    throw new Failure(`Cannot read the description in ${name}: ${messageOf(error)}. Name a text file after --from.`);
  }
  if (bytes <= DESCRIPTION_BYTES_MAX) return Buffer.concat(pieces);
  throw new Failure(`${name} is over ${showNumber(DESCRIPTION_BYTES_MAX)} bytes. Describe one flow, more briefly.`);
}

/** `-` is standard input. */
export async function readDescription(file: string, cwd: string): Promise<string> {
  const name = file === '-' ? 'standard input' : file;
  const { text, problem } = decode(
    await readCapped(name, file === '-' ? process.stdin : createReadStream(resolve(cwd, file))),
  );
  if (problem) throw new Failure(`${name} is not text in UTF-8 or UTF-16. Save the description as plain UTF-8 text.`);
  if (text.trim() === '') throw new UsageError(`${name} is empty. Say in it what the program should do.`);
  return text.replace(/\r\n?/g, '\n').trim();
}
