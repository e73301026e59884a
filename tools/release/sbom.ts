import { npmPurl, type Part, type Role } from './parts.ts';

export interface Product {
  readonly name: string;
  readonly version: string;
  readonly description: string;
  readonly license: string;
}

const SCOPE: Readonly<Record<Role, string>> = {
  engine: 'required',
  bundled: 'required',
  runtime: 'optional',
  toolchain: 'excluded',
  build: 'excluded',
};

const ALGORITHM = { sha256: 'SHA-256', sha512: 'SHA-512' } as const;

/** Packages also declare things like "WITH exceptions", which SPDX would refuse. Those are kept as names. */
const SPDX_EXPRESSION = /^\(?[\w.+-]+(?: (?:AND|OR) [\w.+-]+| WITH [\w.]+-[\w.-]+)*\)?$/;

const licensesOf = (license: string | undefined) =>
  license ? [SPDX_EXPRESSION.test(license) ? { expression: license } : { license: { name: license } }] : [];

/** A UUID of version 8, which may be made from a hash, so that the same source has the same serial. */
const uuidOf = (hex: string): string => hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');

export function sbomOf({ name, version, description, license }: Product, parts: readonly Part[], sourceHash: string) {
  const purl = npmPurl({ name, version });
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    serialNumber: `urn:uuid:${uuidOf(sourceHash)}`,
    version: 1,
    metadata: {
      lifecycles: [{ phase: 'build' }],
      component: {
        type: 'application',
        'bom-ref': purl,
        name,
        version,
        description,
        purl,
        licenses: licensesOf(license),
      },
    },
    components: parts.map((part) => ({
      type: 'library',
      'bom-ref': part.purl,
      name: part.name,
      version: part.version,
      purl: part.purl,
      scope: SCOPE[part.role],
      hashes: [{ alg: ALGORITHM[part.digest.algorithm], content: part.digest.hex }],
      licenses: licensesOf(part.license),
      properties: [{ name: 'poly:role', value: part.role }],
    })),
    dependencies: [
      { ref: purl, dependsOn: parts.filter(({ role }) => SCOPE[role] !== 'excluded').map((part) => part.purl) },
    ],
  };
}
