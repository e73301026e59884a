// The `tar` library is itself in a tarball, so this reads just enough of the format. It only sees bytes that matched a pin.
import { gunzipSync } from 'node:zlib';

const BLOCK_BYTES = 512;

/**
 * The regular files of an npm tarball, without their top folder.
 * @param {Buffer} tarball
 * @returns {Generator<{ path: string, data: Buffer, executable: boolean }>}
 */
export function* filesOfTarball(tarball) {
  const tar = gunzipSync(tarball);
  let longName;
  for (let at = 0; at + BLOCK_BYTES <= tar.length && tar[at] !== 0; ) {
    const header = tar.subarray(at, at + BLOCK_BYTES);
    const field = (/** @type {number} */ start, /** @type {number} */ length) =>
      header.toString('utf8', start, start + length).replace(/\0.*/s, '');
    const size = Number.parseInt(field(124, 12), 8);
    const type = field(156, 1);
    const data = tar.subarray(at + BLOCK_BYTES, at + BLOCK_BYTES + size);
    at += BLOCK_BYTES * (1 + Math.ceil(size / BLOCK_BYTES));

    if (type === 'x') longName = /^\d+ path=(.*)$/m.exec(data.toString())?.[1];
    else if (type === 'L') longName = data.toString().replace(/\0.*/s, '');
    else {
      const prefix = field(257, 6) === 'ustar' ? field(345, 155) : '';
      const name = longName ?? `${prefix}/${field(0, 100)}`;
      longName = undefined;
      const parts = name.split('/').filter((part) => part !== '' && part !== '.');
      if (parts.includes('..')) throw new Error(`it holds ${name}, which leads out of its folder`);
      if (type !== '0' && type !== '') continue;
      yield { path: parts.slice(1).join('/'), data, executable: (Number.parseInt(field(100, 8), 8) & 0o111) !== 0 };
    }
  }
}
