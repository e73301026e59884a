// What every package manager's lockfile is read into.
import type { Fields } from '@poly-lang/pins/files';
import { PACKAGE_NAME, VERSION } from '@poly-lang/pins/npm';
import type { Hash } from './hashes.ts';
import type { Source } from './source.ts';

export type Manager = 'npm' | 'pnpm' | 'yarn-classic' | 'yarn-berry';

export interface Edge {
  /** The name that the code imports. */
  readonly name: string;
  /** What is asked for, where the lockfile says. */
  readonly spec?: string;
  readonly kind: 'prod' | 'dev' | 'optional' | 'peer';
  readonly to?: Pinned;
  /** Whether the lockfile leaves it to the install which of its packages of this name is found. */
  readonly loose?: boolean;
}

export interface Pinned {
  /** Its key in the lockfile. */
  readonly key: string;
  readonly name: string;
  /** Empty where the lockfile gives none. */
  readonly version: string;
  readonly source: Source;
  /** Strongest first. Yarn Berry's is of its own zip, and the others' of the tarball. */
  readonly hashes: readonly Hash[];
  readonly edges: Edge[];
  /** Undefined where the lockfile does not say. */
  readonly hasInstallScript?: boolean;
  readonly license?: string;
  /** Whether it is only for some platforms. */
  readonly conditional?: boolean;
  /** pnpm applies the patch to the tarball's files. Yarn Berry's zip is already patched. */
  readonly patch?: { readonly hash: string; readonly path?: string };
  /** Yarn Berry's name for it. */
  readonly locator?: string;
}

export interface Lock {
  readonly manager: Manager;
  /** As in `npm lockfile 3`. */
  readonly format: string;
  /** The project and its workspaces, by folder. */
  readonly projects: ReadonlyMap<string, Pinned>;
  readonly packages: readonly Pinned[];
  /** Names whose versions the project forces. */
  readonly overridden: ReadonlySet<string>;
  /** Whether the project's own dependencies were taken from package.json, as the lockfile does not list them. */
  readonly rootless?: boolean;
  /** npm's lockfile says where each package goes. */
  readonly places?: ReadonlyMap<string, Pinned>;
  /** npm's version 2 repeats its entries for npm 6, which reads only those. */
  readonly repeated?: readonly Pinned[];
  /** The packages that pin pnpm itself and its plugins, which no project asks for. */
  readonly tools?: ReadonlySet<Pinned>;
  /** Yarn Berry's hashes are comparable only under one of these. */
  readonly cacheKey?: string;
  /** What pnpm copied from the project's settings: overrides, and the ranges of its catalogs. */
  readonly copied?: {
    readonly overrides: Fields;
    readonly catalogs: Fields;
    readonly hasHooks: boolean;
    /** Whether `packageExtensions` gives packages dependencies that their archives lack. */
    readonly hasExtensions: boolean;
  };
}

/** Each package.json of the project, by folder. */
export type Manifests = ReadonlyMap<string, Fields>;

export interface LockContext {
  /** The lockfile's folder. */
  readonly folder: string;
  /** Empty for a lockfile that is read alone. */
  readonly manifests: Manifests;
  /** Whether a .pnpmfile.cjs lies beside it, which pnpm's version 6 does not record. */
  readonly hasPnpmfile?: boolean;
}

export const labelOf = ({ name, version }: { name: string; version: string }): string =>
  version === '' ? name : `${name}@${version}`;

/** Whether `npm cache add` can fetch its tarball by name and version. */
export const isFetchable = ({ name, version, source }: Pinned): boolean =>
  source.kind === 'registry' && PACKAGE_NAME.test(name) && VERSION.test(version);

/** A folder that is used where it lies: a project, a workspace or a linked dependency. */
export const linkedFolder = (key: string, name: string, version: string, path: string): Pinned => ({
  key,
  name,
  version,
  source: { kind: 'link', path },
  hashes: [],
  edges: [],
});
