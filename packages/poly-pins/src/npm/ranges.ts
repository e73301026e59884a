// What a dependency asks for, and whether a package is that. Of semver it loads only ranges, as `verify` needs it too.
import inRange from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import type { Dependency } from './manifest.ts';
import { PACKAGE_NAME, type PackageId, splitSpec } from './names.ts';

/** Nearly every range is a version, with or without a caret or a tilde, and the library is slow to parse one. */
const USUAL_RANGE = /^([~^]?)(0|[1-9]\d{0,8})\.(0|[1-9]\d{0,8})\.(0|[1-9]\d{0,8})$/;

/** Undefined unless both are of the usual form. */
function satisfiesUsual(version: string, range: string): boolean | undefined {
  const has = USUAL_RANGE.exec(version);
  const least = USUAL_RANGE.exec(range);
  if (has?.[1] !== '' || !least) return undefined;
  if (least[1] === '' || has[2] !== least[2]) return version === range;
  const isCaret = least[1] === '^';
  if (has[3] !== least[3]) return isCaret && least[2] !== '0' && Number(has[3]) > Number(least[3]);
  return isCaret && range.startsWith('^0.0.') ? has[4] === least[4] : Number(has[4]) >= Number(least[4]);
}

export function satisfies(version: string, range: string): boolean {
  return range === '*' || (satisfiesUsual(version, range) ?? inRange(version, range, { loose: true }));
}

/** Where `onRegistry` is false (git, a URL, a folder), any tarball of that name that the user gives will do. */
export function wantedBy({ name, spec }: Dependency): PackageId & { readonly onRegistry: boolean } {
  const target = spec.startsWith('npm:') ? splitSpec(spec.slice('npm:'.length)) : { name, version: spec };
  if (!PACKAGE_NAME.test(target.name)) return { name, version: '*', onRegistry: false };
  if (USUAL_RANGE.test(target.version) || validRange(target.version, true))
    return { ...target, version: target.version || '*', onRegistry: true };
  const isTag = /^[A-Za-z][\w-]*$/.test(target.version);
  return { name: target.name, version: '*', onRegistry: isTag };
}

/** `wanted.version` is a range. */
export const fits = ({ name, version }: PackageId, wanted: PackageId): boolean =>
  name === wanted.name && satisfies(version, wanted.version);
