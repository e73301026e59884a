/** A number in [0, 1) that looks random and depends only on `count`, so that a log always gives the same answer. */
export function scramble(count: number): number {
  let bits = Math.imul(count + 1, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}
