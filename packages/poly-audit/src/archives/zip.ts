// Reads the zip that Yarn Berry makes of a package, under the limits of a tarball. Node has no reader of zips,
// and this needs only the part of the format that Yarn writes.
import { inflateRawSync } from 'node:zlib';
import { Failure } from '@poly-lang/core';
import { escapeIn } from '@poly-lang/pins/files';
import { ENTRIES_MAX, type Packed, type PackedFile, type PackedLink, UNPACKED_BYTES_MAX } from '@poly-lang/pins/npm';

const END_MARK = Buffer.from('PK\x05\x06', 'latin1');
const ENTRY_MARK = 0x02014b50;
const [STORED, DEFLATED] = [0, 8];
const [TYPE_BITS, LINK_TYPE] = [0o170000, 0o120000];

function readEntries(zip: Buffer): Packed {
  const files: PackedFile[] = [];
  const links: PackedLink[] = [];
  let unpackedBytes = 0;
  let at = zip.readUInt32LE(zip.lastIndexOf(END_MARK) + 16);
  for (let count = 1; zip.readUInt32LE(at) === ENTRY_MARK; count++) {
    const [method, packedSize, size] = [
      zip.readUInt16LE(at + 10),
      zip.readUInt32LE(at + 20),
      zip.readUInt32LE(at + 24),
    ];
    const [nameEnd, mode, header] = [
      at + 46 + zip.readUInt16LE(at + 28),
      zip.readUInt16LE(at + 40),
      zip.readUInt32LE(at + 42),
    ];
    const path = /^node_modules\/(?:@[^/]+\/)?[^/@][^/]*\/(.*[^/])$/s.exec(zip.toString('utf8', at + 46, nameEnd))?.[1];
    at = nameEnd + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
    unpackedBytes += size;
    if (count > ENTRIES_MAX) throw new Failure(`it has more than the limit of ${ENTRIES_MAX} entries`);
    if (unpackedBytes > UNPACKED_BYTES_MAX)
      throw new Failure(`it unpacks to more than the limit of ${UNPACKED_BYTES_MAX >> 20} MiB`);
    if (path === undefined || escapeIn(path)) continue;
    if (method !== STORED && method !== DEFLATED) throw new Failure('it is compressed in a way that Yarn does not use');
    const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
    const packed = zip.subarray(start, start + packedSize);
    const bytes =
      method === STORED ? packed : inflateRawSync(packed, { maxOutputLength: size + 1, chunkSize: size + 64 });
    if ((mode & TYPE_BITS) === LINK_TYPE) links.push({ path, target: bytes.toString(), hard: false });
    else files.push({ path, bytes, executable: (mode & 0o111) !== 0 });
  }
  return { files, links };
}

export function unzip(zip: Buffer): Packed {
  try {
    return readEntries(zip);
  } catch (error) {
    // Node gives a code to every read past the end and every fault in compressed data.
    if (error instanceof Error && 'code' in error) throw new Failure('it is damaged or cut short');
    throw error;
  }
}
