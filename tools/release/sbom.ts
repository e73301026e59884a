import { HASH_NAMES, licensesOf, serialOf } from '@poly-lang/audit/cyclonedx';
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

export function sbomOf({ name, version, description, license }: Product, parts: readonly Part[], sourceHash: string) {
  const purl = npmPurl({ name, version });
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    serialNumber: serialOf(sourceHash),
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
      hashes: [{ alg: HASH_NAMES[part.digest.algorithm], content: part.digest.hex }],
      licenses: licensesOf(part.license),
      properties: [{ name: 'poly:role', value: part.role }],
    })),
    dependencies: [
      { ref: purl, dependsOn: parts.filter(({ role }) => SCOPE[role] !== 'excluded').map((part) => part.purl) },
    ],
  };
}
