// Not ssri, which takes a digest of any length, and is slow to load and to call for every entry.
import { createHash } from 'node:crypto';

/** Strongest first, with the length of a digest in bytes. */
const ALGORITHMS = { sha512: 64, sha384: 48, sha256: 32, sha1: 20, md5: 16 } as const;

export interface Hash {
  readonly algorithm: keyof typeof ALGORITHMS;
  readonly hex: string;
}

export const isWeak = ({ algorithm }: Hash): boolean => algorithm === 'sha1' || algorithm === 'md5';

/** The well-formed hashes in a Subresource Integrity string, strongest first. */
export function hashesIn(integrity: unknown): Hash[] {
  if (typeof integrity !== 'string') return [];
  const hashes = integrity.split(/\s+/).flatMap((word): Hash[] => {
    const [, name, base64] = /^(sha512|sha384|sha256|sha1|md5)-([\w+/=-]+)(?:\?.*)?$/.exec(word) ?? [];
    if (!name || base64.length % 4 !== 0) return [];
    const algorithm = name as Hash['algorithm'];
    const hex = Buffer.from(base64, 'base64').toString('hex');
    return hex.length === ALGORITHMS[algorithm] * 2 ? [{ algorithm, hex }] : [];
  });
  return hashes.sort((a, b) => b.hex.length - a.hex.length);
}

export const integrityOf = ({ algorithm, hex }: Hash): string =>
  `${algorithm}-${Buffer.from(hex, 'hex').toString('base64')}`;

export const hexOf = (algorithm: Hash['algorithm'], bytes: Buffer | string): string =>
  createHash(algorithm).update(bytes).digest('hex');

/** As in the package managers, only the strongest algorithm counts. */
export function matches(bytes: Buffer, hashes: readonly Hash[]): boolean {
  const hex = hexOf(hashes[0].algorithm, bytes);
  return hashes.some((hash) => hash.hex === hex);
}

/** How a finding names bytes that it found. The digits are those that `sha256sum` prints. */
export const nameOfBytes = (bytes: Buffer | string): string => `sha256:${hexOf('sha256', bytes)}`;
