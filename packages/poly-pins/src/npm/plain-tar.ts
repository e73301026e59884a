// Reads the tar that `npm pack` usually writes, several times faster than the streaming parser: sound ustar headers of
// files and folders, and then the end. It declines anything else, so the library decides whatever could be in doubt.

export interface TarEntry {
  readonly path: string;
  readonly linkpath: string;
  readonly type: string;
  readonly executable: boolean;
  readonly pieces: Buffer[];
}

const BLOCK = 512;
const FIELD = {
  name: 0,
  mode: 100,
  size: 124,
  checksum: 148,
  type: 156,
  linkpath: 157,
  magic: 257,
  prefix: 345,
} as const;
/** Owners, devices and times, which the library refuses if they are binary and out of range. */
const OTHER_NUMBERS = [108, 116, 136, 329, 337, 476, 488];
const USTAR = Buffer.from('ustar\x0000');
const TYPES: Readonly<Record<number, string>> = { 0: 'File', 5: 'Directory' };
const END = Buffer.alloc(2 * BLOCK);
const [SPACE, ZERO] = [0x20, 0x30];

/** NaN unless the field is octal digits and then padding. */
function octalAt(tar: Buffer, start: number, length: number): number {
  let value = 0;
  let at = start;
  for (; at < start + length && tar[at] >= ZERO && tar[at] < ZERO + 8; at++) value = value * 8 + tar[at] - ZERO;
  if (at === start) return Number.NaN;
  for (; at < start + length; at++) if (tar[at] !== 0 && tar[at] !== SPACE) return Number.NaN;
  return value;
}

/** Undefined if anything but zeros follows the text. */
function textAt(tar: Buffer, start: number, length: number): string | undefined {
  let end = start;
  while (end < start + length && tar[end] !== 0) end++;
  for (let at = end; at < start + length; at++) if (tar[at] !== 0) return undefined;
  return end === start ? '' : tar.toString('utf8', start, end);
}

/** The checksum's own field counts as spaces. */
function checksumAt(words: Uint32Array, header: number): number {
  let sum = 8 * SPACE;
  for (let offset = 0; offset < BLOCK; offset += 4) {
    const word = words[(header + offset) >> 2];
    if (word === 0 || (offset >= FIELD.checksum && offset < FIELD.type)) continue;
    sum += (word & 0xff) + ((word >> 8) & 0xff) + ((word >> 16) & 0xff) + (word >>> 24);
  }
  return sum;
}

function isSoundAt(tar: Buffer, words: Uint32Array, header: number): boolean {
  for (let at = 0; at < USTAR.length; at++) if (tar[header + FIELD.magic + at] !== USTAR[at]) return false;
  for (const field of OTHER_NUMBERS) if (tar[header + field] >= 0x80) return false;
  return (
    octalAt(tar, header + FIELD.checksum, 8) === checksumAt(words, header) &&
    textAt(tar, header + FIELD.linkpath, 100) === ''
  );
}

function entryAt(tar: Buffer, header: number): TarEntry | undefined {
  const name = textAt(tar, header + FIELD.name, 100);
  const prefix = textAt(tar, header + FIELD.prefix, 155);
  const mode = octalAt(tar, header + FIELD.mode, 8);
  const size = octalAt(tar, header + FIELD.size, 12);
  const type = TYPES[tar[header + FIELD.type] - ZERO];
  const end = header + BLOCK + size;
  if (!type || name === undefined || prefix === undefined || Number.isNaN(mode + size)) return undefined;
  if (end > tar.length || (type === 'File' ? name.endsWith('/') : size > 0)) return undefined;
  const path = prefix ? `${prefix}/${name}` : name;
  return { path, linkpath: '', type, executable: (mode & 0o111) !== 0, pieces: [tar.subarray(header + BLOCK, end)] };
}

export function plainEntries(tar: Buffer, entriesMax: number): TarEntry[] | undefined {
  if (tar.byteOffset % 4 !== 0) return undefined;
  const words = new Uint32Array(tar.buffer, tar.byteOffset, tar.length >> 2);
  const entries: TarEntry[] = [];
  let at = 0;
  while (at + BLOCK <= tar.length && tar[at] !== 0 && entries.length < entriesMax) {
    const entry = isSoundAt(tar, words, at) ? entryAt(tar, at) : undefined;
    if (!entry) return undefined;
    entries.push(entry);
    at += BLOCK + Math.ceil(entry.pieces[0].length / BLOCK) * BLOCK;
  }
  return entries.length > 0 && tar.subarray(at, at + END.length).equals(END) ? entries : undefined;
}
