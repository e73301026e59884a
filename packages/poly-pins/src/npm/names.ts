import { shellWord } from '../shell-word.ts';

/** What a registry has ever allowed, less the names that would be read as an option or a special folder. */
export const PACKAGE_NAME = /^(?:@[\w~!*'()-][\w.~!*'()-]*\/|(?!-))(?!node_modules$)[\w~!*'()-][\w.~!*'()-]*$/;
export const VERSION = /^\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?$/;
export const SHA512_INTEGRITY = /^sha512-[A-Za-z0-9+/]{86}==$/;

export interface PackageId {
  readonly name: string;
  /** Exact, except in a request to fetch, where it may be a range. */
  readonly version: string;
}

export interface PackagePin extends PackageId {
  readonly integrity: string;
  /** Where the tarball lay, from the project's root, if it was given as a file. */
  readonly tarball?: string;
}

export const specOf = ({ name, version }: PackageId): string => `${name}@${version}`;

/** Splits `NAME@REST` at the `@` that does not open a scope. */
export function splitSpec(spec: string): PackageId {
  const at = spec.indexOf('@', 1);
  return at < 0 ? { name: spec, version: '' } : { name: spec.slice(0, at), version: spec.slice(at + 1) };
}

export function fetchCommand(packages: readonly PackageId[]): string {
  return ['npm cache add', ...new Set(packages.map((id) => shellWord(specOf(id))))].join(' ');
}

/** `npm cache add` fetches no dependencies. This does, and it changes no project and runs no package's code. */
export function fetchWithDependenciesCommand(packages: readonly PackageId[]): string {
  const oneOfEachName = new Map(packages.map((id) => [id.name, `--package=${shellWord(specOf(id))}`]));
  return ['npm exec --yes --ignore-scripts --no-bin-links', ...oneOfEachName.values(), '--call=exit'].join(' ');
}
