import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder, sha256 } from '../files.ts';
import type { Part } from './parts.ts';

export interface Build {
  readonly system: string;
  /** The `dirHash` of the source. A commit's name would make the bytes depend on history too. */
  readonly sourceHash: string;
  readonly parts: readonly Part[];
}

/** SLSA provenance for the files in a folder. It has no time, machine or run in it, so every rebuild writes the same. */
export function provenanceOf(folder: string, { system, sourceHash, parts }: Build) {
  return {
    _type: 'https://in-toto.io/Statement/v1',
    subject: filesUnder(folder).map((name) => ({ name, digest: { sha256: sha256(readFileSync(join(folder, name))) } })),
    predicateType: 'https://slsa.dev/provenance/v1',
    predicate: {
      buildDefinition: {
        buildType: 'urn:poly:build-type:nix-flake:1',
        externalParameters: { output: `packages.${system}.release` },
        resolvedDependencies: [
          { name: 'source', digest: { dirHash: sourceHash } },
          ...parts.map(({ purl, digest }) => ({ uri: purl, digest: { [digest.algorithm]: digest.hex } })),
        ],
      },
      runDetails: { builder: { id: 'urn:poly:builder:nix' } },
    },
  };
}
