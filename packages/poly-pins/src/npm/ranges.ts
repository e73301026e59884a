// What a dependency asks for, and whether a package is that. Of semver it loads only ranges, as `verify` needs it too.
import inRange from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import type { Dependency } from './manifest.ts';
import { PACKAGE_NAME, type PackageId, splitSpec } from './names.ts';

export function satisfies(version: string, range: string): boolean {
  return range === '*' || inRange(version, range, { loose: true });
}

/** Where `onRegistry` is false (git, a URL, a folder), any tarball of that name that the user gives will do. */
export function wantedBy({ name, spec }: Dependency): PackageId & { readonly onRegistry: boolean } {
  const target = spec.startsWith('npm:') ? splitSpec(spec.slice('npm:'.length)) : { name, version: spec };
  if (!PACKAGE_NAME.test(target.name)) return { name, version: '*', onRegistry: false };
  if (validRange(target.version, true)) return { ...target, version: target.version || '*', onRegistry: true };
  const isTag = /^[A-Za-z][\w-]*$/.test(target.version);
  return { name: target.name, version: '*', onRegistry: isTag };
}

/** `wanted.version` is a range. */
export const fits = ({ name, version }: PackageId, wanted: PackageId): boolean =>
  name === wanted.name && satisfies(version, wanted.version);
