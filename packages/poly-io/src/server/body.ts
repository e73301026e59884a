import type { IncomingMessage } from 'node:http';
import type { Refusal } from '@poly-lang/core';
import { BUSY, CUT_SHORT, tooLarge } from './refusals.ts';

/** `hold` is asked for room for each piece as it comes. After a refusal the rest is left unread. */
export function readBody(
  request: IncomingMessage,
  bytesMax: number,
  hold: (bytes: number) => boolean,
): Promise<Uint8Array | Refusal> {
  if (request.destroyed) return Promise.resolve(CUT_SHORT);
  return new Promise((resolve) => {
    // One buffer, since a list of one-byte pieces would take a hundred times their size.
    let [buffer, size] = [Buffer.alloc(0), 0];

    function finish(result: Uint8Array | Refusal): void {
      request.off('data', take).off('end', onEnd).off('close', onClose);
      resolve(result);
    }

    function grow(needed: number): boolean {
      const capacity = Math.min(Math.max(needed, 2 * buffer.length), bytesMax);
      const hasRoom = hold(capacity - buffer.length);
      if (hasRoom) buffer = Buffer.concat([buffer], capacity);
      return hasRoom;
    }

    function take(piece: Buffer): void {
      const needed = size + piece.length;
      if (needed > bytesMax) finish(tooLarge(bytesMax));
      else if (needed > buffer.length && !grow(needed)) finish(BUSY);
      else size += piece.copy(buffer, size);
    }

    const onEnd = (): void => finish(buffer.subarray(0, size));
    const onClose = (): void => finish(CUT_SHORT);
    request.on('data', take).on('end', onEnd).on('close', onClose);
  });
}
