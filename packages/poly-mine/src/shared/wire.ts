// A miner's input: two sizes, a JSON header, and the log's columns, each starting on a multiple of 8 bytes.
import type { CompactLog } from './compact-log.ts';

interface Header<Request> {
  readonly request: Request;
  readonly activities: readonly string[];
  readonly fields: readonly string[];
  readonly lengths: readonly number[];
}

const SIZES_BYTES = 16;
const PIECE_BYTES = 2 ** 20;

const aligned = (bytes: number): number => Math.ceil(bytes / 8) * 8;

export function* encode<Request>(log: CompactLog, request: Request): Generator<Uint8Array> {
  const { activities, starts, steps, people, numbers } = log;
  const arrays = [starts, steps, people, ...numbers.flatMap(({ events, values }) => [events, values])];
  const header: Header<Request> = {
    request,
    activities,
    fields: numbers.map(({ name }) => name),
    lengths: arrays.map(({ length }) => length),
  };
  const parts = [new TextEncoder().encode(JSON.stringify(header)), ...arrays];
  const total = parts.reduce((sum, { byteLength }) => sum + aligned(byteLength), 0);
  yield new Uint8Array(Float64Array.of(total, parts[0].byteLength).buffer);
  for (const { buffer, byteOffset, byteLength } of parts) {
    for (let at = 0; at < byteLength; at += PIECE_BYTES)
      yield new Uint8Array(buffer, byteOffset + at, Math.min(PIECE_BYTES, byteLength - at));
    if (byteLength % 8 > 0) yield new Uint8Array(8 - (byteLength % 8));
  }
}

async function receive(input: AsyncIterable<Uint8Array>): Promise<{ body: Uint8Array; headerBytes: number }> {
  const sizes = new Float64Array(2);
  let body: Uint8Array | undefined;
  let received = 0;
  for await (const chunk of input) {
    const owed = Math.min(chunk.length, Math.max(0, SIZES_BYTES - received));
    if (owed > 0) new Uint8Array(sizes.buffer).set(chunk.subarray(0, owed), received);
    if (received + chunk.length >= SIZES_BYTES) {
      body ??= new Uint8Array(sizes[0]);
      body.set(chunk.subarray(owed), received + owed - SIZES_BYTES);
    }
    received += chunk.length;
  }
  if (!body || received !== SIZES_BYTES + body.length) throw new Error('the input was cut short');
  return { body, headerBytes: sizes[1] };
}

export async function decode<Request>(input: AsyncIterable<Uint8Array>): Promise<[CompactLog, Request]> {
  const { body, headerBytes } = await receive(input);
  const header: Header<Request> = JSON.parse(new TextDecoder().decode(body.subarray(0, headerBytes)));
  const lengths = header.lengths.toReversed();
  let offset = aligned(headerBytes);
  const next = <View extends ArrayBufferView>(
    Kind: new (buffer: ArrayBuffer, offset: number, length?: number) => View,
  ): View => {
    const view = new Kind(body.buffer as ArrayBuffer, offset, lengths.pop());
    offset += aligned(view.byteLength);
    return view;
  };
  const log: CompactLog = {
    activities: header.activities,
    starts: next(Uint32Array),
    steps: next(Uint16Array),
    people: next(Int32Array),
    numbers: header.fields.map((name) => ({ name, events: next(Uint32Array), values: next(Float64Array) })),
  };
  return [log, header.request];
}
