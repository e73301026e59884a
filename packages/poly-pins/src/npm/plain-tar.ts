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
const USTAR = 'ustar\x0000';
const TYPES: Readonly<Record<string, string>> = { '0': 'File', '5': 'Directory' };
const END = Buffer.alloc(2 * BLOCK);
const [SPACE, ZERO] = [0x20, 0x30];

/** NaN unless the field is octal digits and then padding. */
function octalAt(tar: Buffer, start: number, length: number): number {
  let [value, at] = [0, start];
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
  return tar.toString('utf8', start, end);
}

function checksumAt(tar: Buffer, header: number): number {
  let sum = 8 * SPACE;
  for (let at = header; at < header + FIELD.checksum; at++) sum += tar[at];
  for (let at = header + FIELD.type; at < header + BLOCK; at++) sum += tar[at];
  return sum;
}

export function plainEntries(tar: Buffer, entriesMax: number): TarEntry[] | undefined {
  const entries: TarEntry[] = [];
  let at = 0;
  while (at + BLOCK <= tar.length && tar[at] !== 0 && entries.length < entriesMax) {
    const [name, prefix] = [textAt(tar, at + FIELD.name, 100), textAt(tar, at + FIELD.prefix, 155)];
    const [mode, size] = [octalAt(tar, at + FIELD.mode, 8), octalAt(tar, at + FIELD.size, 12)];
    const type = TYPES[String.fromCharCode(tar[at + FIELD.type])];
    const isSound =
      tar.toString('latin1', at + FIELD.magic, at + FIELD.magic + USTAR.length) === USTAR &&
      octalAt(tar, at + FIELD.checksum, 8) === checksumAt(tar, at) &&
      OTHER_NUMBERS.every((field) => tar[at + field] < 0x80) &&
      textAt(tar, at + FIELD.linkpath, 100) === '';
    if (!isSound || !type || name === undefined || prefix === undefined || Number.isNaN(mode + size)) return undefined;
    if (type === 'File' ? name.endsWith('/') : size > 0) return undefined;
    const pieces = [tar.subarray(at + BLOCK, at + BLOCK + size)];
    entries.push({
      path: prefix ? `${prefix}/${name}` : name,
      linkpath: '',
      type,
      executable: (mode & 0o111) !== 0,
      pieces,
    });
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  return entries.length > 0 && tar.subarray(at, at + END.length).equals(END) ? entries : undefined;
}
