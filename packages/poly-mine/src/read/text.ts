// A file or standard input as pieces of text, whatever its compression and encoding.
import { isAscii } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { LogFault, type Notes } from './faults.ts';

const CHUNK_BYTES = 2 ** 16;
const HEAD_BYTES = 512;

const OTHER_FORMATS: readonly (readonly [magic: string, advice: string])[] = [
  ['PK\x03\x04', 'this is a ZIP archive or a workbook. Unpack it, or save the sheet as CSV.'],
  ['\xd0\xcf\x11\xe0', 'this is a workbook. Save the sheet as CSV.'],
  ['PAR1', 'this is a Parquet file. Export it as CSV or JSON Lines.'],
  ['SQLite format', 'this is a database. Export the table as CSV.'],
  ['BZh91', 'this is compressed with bzip2. Unpack it, or use gzip.'],
  ['\xfd7zXZ', 'this is compressed with xz. Unpack it, or use gzip.'],
  ['\x28\xb5\x2f\xfd', 'this is compressed with Zstandard. Unpack it, or use gzip.'],
];

/** The first pieces, until they come to `size`, and then all of the pieces again. */
export async function peek<Piece extends { readonly length: number }>(
  pieces: AsyncIterable<Piece>,
  size: number,
): Promise<[head: Piece[], all: AsyncIterable<Piece>]> {
  const rest = pieces[Symbol.asyncIterator]();
  const head: Piece[] = [];
  for (let length = 0; length < size; ) {
    const next = await rest.next();
    if (next.done) break;
    head.push(next.value);
    length += next.value.length;
  }
  async function* all(): AsyncGenerator<Piece> {
    try {
      yield* head;
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return [head, all()];
}

async function unpacked(source: AsyncIterable<Buffer>): Promise<[head: Buffer, all: AsyncIterable<Buffer>]> {
  const [first, all] = await peek(source, HEAD_BYTES);
  const head = Buffer.concat(first);
  if (head[0] !== 0x1f || head[1] !== 0x8b) return [head, all];
  // An error reaches the reader through the last stream.
  const plain = pipeline(Readable.from(all), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  const [inner, whole] = await peek<Buffer>(plain, HEAD_BYTES);
  return [Buffer.concat(inner), whole];
}

function encodingOf(head: Buffer): string {
  const start = head.toString('latin1', 0, HEAD_BYTES);
  const other = OTHER_FORMATS.find(([magic]) => start.startsWith(magic));
  if (other) throw new LogFault(null, other[1]);
  if (start.startsWith('\xff\xfe\0\0') || start.startsWith('\0\0\xfe\xff'))
    throw new LogFault(null, 'this is UTF-32. Save the file as UTF-8.');
  if (/^(?:\xff\xfe|[^\0]\0[^\0]\0)/.test(start)) return 'utf-16le';
  if (/^(?:\xfe\xff|\0[^\0]\0[^\0])/.test(start)) return 'utf-16be';
  if (start.includes('\0')) throw new LogFault(null, 'this is a binary file. A log is JSON Lines, CSV or XES.');
  const declared = /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(start)?.[1] ?? 'utf-8';
  return /^utf|ascii/i.test(declared) ? 'utf-8' : declared;
}

export function lineBreaksIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

function decoderFor(encoding: string): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new LogFault(1, `the encoding ${encoding} is unknown. Save the file as UTF-8.`);
  }
}

async function* decoded(chunks: AsyncIterable<Buffer>, encoding: string, notes: Notes): AsyncGenerator<string> {
  let decoder = decoderFor(encoding);
  let line = 1;
  let onlyAscii = encoding === 'utf-8';
  const decode = (chunk?: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      const lenient = new TextDecoder(encoding).decode(chunk);
      // A piece may start inside a letter.
      const where = line + lineBreaksIn(lenient.slice(0, Math.max(0, lenient.indexOf('\ufffd', 3))));
      if (!chunk || !onlyAscii || /[^\0-\x7f\ufffd]/.test(lenient.slice(0, lenient.indexOf('\ufffd'))))
        throw new LogFault(where, `the bytes here are not ${encoding.toUpperCase()}. Mend them, and save as UTF-8.`);
      notes.add(where, 'this is not UTF-8, so the file was read as Windows-1252');
      decoder = decoderFor('windows-1252');
      return decoder.decode(chunk, { stream: true });
    }
  };
  let heldBack = '';
  // The decoder is slow, and is needed only for a byte-order mark and around other letters.
  let isBetweenLetters = false;
  for await (const chunk of chunks) {
    const isPlain = isAscii(chunk);
    const piece = heldBack + (isPlain && isBetweenLetters ? chunk.toString('latin1') : decode(chunk));
    onlyAscii &&= isPlain;
    isBetweenLetters = encoding === 'utf-8' && chunk[chunk.length - 1] < 0x80;
    // Every line ends in \n from here on, and a piece may end between the \r and the \n.
    const end = piece.endsWith('\r\r') ? -2 : piece.endsWith('\r') ? -1 : piece.length;
    heldBack = piece.slice(end);
    const text = piece.includes('\r') ? piece.slice(0, end).replace(/\r\r?\n|\r/g, '\n') : piece;
    line += lineBreaksIn(text);
    yield text;
  }
  yield decode();
}

/** `null` is standard input. */
export async function openText(path: string | null, notes: Notes): Promise<AsyncIterable<string>> {
  const source = path === null ? process.stdin : createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const [head, chunks] = await unpacked(source);
  return decoded(chunks, encodingOf(head), notes);
}
