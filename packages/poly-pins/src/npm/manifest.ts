// Reads a published package.json, in the forms that npm has accepted over the years.
import { byText, Failure, messageOf } from '@poly-lang/core';
import { type Fields, fieldsAt, fieldsOrNone, isFields, parseJson, textAt } from '../files/json.ts';
import { PACKAGE_NAME, type PackageId, VERSION } from './names.ts';
import type { PackedFile } from './tarball.ts';

export interface Dependency {
  /** The name that the code imports. */
  readonly name: string;
  readonly spec: string;
  /** npm installs an `optional` one where it can, and an `optional-peer` never. */
  readonly need: 'required' | 'optional' | 'optional-peer';
}

export interface Manifest extends PackageId {
  readonly license: string | null;
  readonly dependencies: readonly Dependency[];
  readonly hasInstallScript: boolean;
  readonly fitsThisMachine: boolean;
}

export function licenseOf(declared: unknown): string | null {
  if (typeof declared === 'string') return declared.trim() || null;
  if (isFields(declared)) return typeof declared.type === 'string' ? licenseOf(declared.type) : null;
  if (!Array.isArray(declared)) return null;
  const choices = declared.flatMap((choice) => (Array.isArray(choice) ? [] : (licenseOf(choice) ?? [])));
  return choices.length > 1 ? `(${choices.join(' OR ')})` : (choices[0] ?? null);
}

function dependenciesOf(fields: Fields): Dependency[] {
  const found = new Map<string, Dependency>();
  const take = (listed: unknown, need: (name: string) => Dependency['need']): void => {
    const pairs = Array.isArray(listed) ? listed.map((name) => [name, '*']) : Object.entries(fieldsOrNone(listed));
    for (const [key, spec] of pairs) {
      const name = textAt(key, `the dependency ${JSON.stringify(key)}`, PACKAGE_NAME, "a package's name");
      found.set(name, { name, spec: textAt(spec, `the version of ${name}`).trim(), need: need(name) });
    }
  };
  const peerFacts = fieldsOrNone(fields.peerDependenciesMeta);
  // A later list overrules an earlier one, as in npm.
  take(fields.peerDependencies, (name) => (fieldsOrNone(peerFacts[name]).optional ? 'optional-peer' : 'required'));
  take(fields.dependencies, () => 'required');
  take(fields.optionalDependencies, () => 'optional');
  return [...found.values()].sort((a, b) => byText(a.name, b.name));
}

/** Whether an `os` or `cpu` list, in which `!` excludes, admits `value`. */
function admits(declared: unknown, value: string): boolean {
  const list = [declared ?? []].flat().filter((item) => typeof item === 'string');
  if (list.includes(`!${value}`)) return false;
  return list.includes(value) || list.includes('any') || list.every((item) => item.startsWith('!'));
}

function manifestFields(files: readonly PackedFile[]): Fields {
  const file = files.findLast(({ path }) => path === 'package.json');
  if (!file) throw new Failure('it has no package.json in its top folder, as one made by `npm pack` has');
  try {
    return fieldsAt(parseJson(file.bytes), 'its top level');
  } catch (error) {
    throw new Failure(`its package.json cannot be read: ${messageOf(error)}`);
  }
}

/** A registry lists `v1.0.0`, `=1.0.0+build` and `1.0.0beta` as 1.0.0 and 1.0.0-beta. */
export function plainVersion(written: string): string {
  return written
    .trim()
    .replace(/^[=v]+|\+.*$/g, '')
    .replace(/^(\d+\.\d+\.\d+)(?=[A-Za-z])/, '$1-');
}

/** npm builds a package that has a binding.gyp, script or not. */
export function installScriptsOf(fields: Fields, hasBindingGyp: boolean): string[] {
  const scripts = fieldsOrNone(fields.scripts);
  const declared = ['preinstall', 'install', 'postinstall'].flatMap((name) =>
    typeof scripts[name] === 'string' && scripts[name] !== '' ? [`${name}: ${scripts[name]}`] : [],
  );
  return hasBindingGyp && !scripts.preinstall && !scripts.install
    ? ['install: node-gyp rebuild', ...declared]
    : declared;
}

export function manifestOf(files: readonly PackedFile[]): Manifest {
  const fields = manifestFields(files);
  const hasBindingGyp = files.some(({ path }) => path === 'binding.gyp');
  const version = typeof fields.version === 'string' ? plainVersion(fields.version) : undefined;
  return {
    name: textAt(fields.name, 'the name in its package.json', PACKAGE_NAME, "a package's name"),
    version: textAt(version, 'the version in its package.json', VERSION, 'like 1.2.3'),
    license: licenseOf(fields.license ?? fields.licenses),
    dependencies: dependenciesOf(fields),
    hasInstallScript: installScriptsOf(fields, hasBindingGyp).length > 0,
    fitsThisMachine: admits(fields.os, process.platform) && admits(fields.cpu, process.arch),
  };
}
