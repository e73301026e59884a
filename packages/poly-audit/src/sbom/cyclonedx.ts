// The pieces of CycloneDX that a project's SBOM and that of Poly's own release share.

/** Packages also declare things like "WITH exceptions", which SPDX would refuse. Those are kept as names. */
const SPDX_EXPRESSION = /^\(?[\w.+-]+(?: (?:AND|OR) [\w.+-]+| WITH [\w.]+-[\w.-]+)*\)?$/;

export const HASH_NAMES = {
  sha512: 'SHA-512',
  sha384: 'SHA-384',
  sha256: 'SHA-256',
  sha1: 'SHA-1',
  md5: 'MD5',
} as const;

export const licensesOf = (license: string | undefined): object[] =>
  license
    ? [
        SPDX_EXPRESSION.test(license) && license !== 'UNLICENSED'
          ? { expression: license }
          : { license: { name: license } },
      ]
    : [];

/** A UUID of version 8, which may be made from a hash, so that the same source has the same serial. */
export const serialOf = (hex: string): string =>
  hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, 'urn:uuid:$1-$2-8$3-8$4-$5');
