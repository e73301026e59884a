// Every third party's package that is in a release or was there when it was built.
import { readEngines } from '@poly-lang/pins';
import { build } from 'esbuild';
import { BUNDLE } from '../bundle.ts';
import { byBytes, readJson } from '../files.ts';
import { bundledFolders } from '../product/bundled.ts';
import type { Toolchain } from '../toolchain/pin.ts';

/** `runtime` is only in the self-contained archive. `toolchain` and `build` are in no file of the release. */
export type Role = 'engine' | 'bundled' | 'runtime' | 'toolchain' | 'build';

export interface Part {
  readonly name: string;
  readonly version: string;
  readonly purl: string;
  readonly license: string | undefined;
  readonly role: Role;
  /** Of the npm tarball or the conda archive. */
  readonly digest: { readonly algorithm: 'sha256' | 'sha512'; readonly hex: string };
}

export interface NpmPin {
  readonly name: string;
  readonly version: string;
  readonly integrity: string;
}

export const npmPurl = ({ name, version }: { name: string; version: string }): string =>
  `pkg:npm/${name.replace('@', '%40')}@${encodeURIComponent(version)}`;

function npmPart(pin: NpmPin, license: string | undefined, role: Role): Part {
  const hex = Buffer.from(pin.integrity.replace('sha512-', ''), 'base64').toString('hex');
  return {
    name: pin.name,
    version: pin.version,
    purl: npmPurl(pin),
    license,
    role,
    digest: { algorithm: 'sha512', hex },
  };
}

const toolchainParts = ({ channel, platform, packages }: Toolchain): Part[] =>
  packages.map(({ name, version, build, license, shipped, sha256 }) => ({
    name,
    version,
    purl: `pkg:conda/${name}@${version}?build=${build}&channel=${channel}&subdir=${platform}`,
    license,
    role: shipped ? 'runtime' : 'toolchain',
    digest: { algorithm: 'sha256', hex: sha256 },
  }));

/** `tarballs` are the lockfile's, by where npm installs them. */
export async function listParts(toolchain: Toolchain, tarballs: Readonly<Record<string, NpmPin>>): Promise<Part[]> {
  const locked = readJson<{ packages: Record<string, { license?: string }> }>('package-lock.json').packages;
  const bundled = bundledFolders((await build({ ...BUNDLE, write: false })).metafile);
  const lockedPart = (place: string, role: Role) => npmPart(tarballs[place], locked[place].license, role);
  const parts = [
    ...Object.keys(tarballs).map((place) => lockedPart(place, 'build')),
    ...bundled.map((place) => lockedPart(place, 'bundled')),
    ...readEngines('.').flatMap(({ record }) =>
      record.packages.map((pin) => npmPart(pin, pin.license ?? undefined, 'engine')),
    ),
    ...toolchainParts(toolchain),
  ];
  // Of two roles the later one stands.
  return [...new Map(parts.map((part) => [part.purl, part])).values()].sort((a, b) => byBytes(a.purl, b.purl));
}
