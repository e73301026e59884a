// The registries and caches that the package managers are set to use in a folder.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { decodeText, type Fields, fieldsOrNone, sha256Of } from '@poly-lang/pins/files';
import { npmSettings, readIfTarballSized, scopedRegistries } from '@poly-lang/pins/npm';
import { hostOf } from '../locks/source.ts';
import type { Disk } from './disk.ts';
import { orNothing, textEntries, textIn, textOrNone } from './documents.ts';
import { andAbove, below } from './paths.ts';
import { yamlDocuments, yamlOrNone } from './yaml.ts';

export interface Settings {
  readonly registries: readonly { readonly scope: string; readonly host: string }[];
  readonly npmCache: string;
  /** Absolute, as the others are. */
  readonly classicCaches: readonly string[];
  readonly classicMirrors: readonly string[];
  readonly berryCaches: readonly string[];
}

/** The SHA-256 of the host that npm and pnpm use when none is set, and of Yarn's. Poly names no registry. */
const DEFAULT_HOSTS = new Set([
  '0dc11026ac75c015aaa1deafff4a7a54ef6d0cf6b3c7f9b1d2c8f3502929aa9e',
  '70bb4000cd2fab03af01fed086c6bf3c2c970f8b8b8001c311028ec3b80e775a',
]);

export const isDefaultRegistry = (host: string): boolean => DEFAULT_HOSTS.has(sha256Of(host));

type Pair = readonly [key: string, value: string];

const { env, platform } = process;

function homeText(...names: string[]): string {
  const bytes = readIfTarballSized(join(homedir(), ...names));
  return bytes ? decodeText(bytes) : '';
}

const withVariables = (value: string): string =>
  value.replace(/\$\{(\w+)(?::?-([^}]*))?\}/g, (_, name, fallback) => env[name] || (fallback ?? ''));

const classicPairs = (text: string): Pair[] =>
  [...text.matchAll(/^"?(?:--(?:\w+\.)?)?([^\s"]+)"?[ \t]+"?([^"\r\n]*)"?/gm)].map(([, key, value]) => [key, value]);

const berryRegistries = ({ npmRegistryServer, npmScopes }: Fields): Pair[] => [
  ['', textOrNone(npmRegistryServer) ?? ''],
  ...Object.entries(fieldsOrNone(npmScopes)).map(
    ([scope, each]): Pair => [`@${scope}`, textOrNone(fieldsOrNone(each).npmRegistryServer) ?? ''],
  ),
];

function usualClassicCache(): string {
  if (platform === 'win32') return join(env.LOCALAPPDATA ?? homedir(), 'Yarn', 'Cache');
  if (env.XDG_CACHE_HOME) return join(env.XDG_CACHE_HOME, 'yarn');
  return platform === 'darwin' ? join(homedir(), 'Library', 'Caches', 'Yarn') : join(homedir(), '.cache', 'yarn');
}

function usualBerryFolder(): string {
  if (platform === 'win32') return join(env.LOCALAPPDATA ?? homedir(), 'Yarn', 'Berry');
  return env.XDG_DATA_HOME ? join(env.XDG_DATA_HOME, 'yarn', 'berry') : join(homedir(), '.yarn', 'berry');
}

export function settingsAt(disk: Disk, folder: string): Settings {
  const here = disk.absolute(folder);
  const textOf = (from: string, name: string): string => orNothing(() => textIn(disk, below(from, name))) ?? '';
  const folders = andAbove(folder);
  const npm = npmSettings(here, folders.map((from) => textOf(from, '.npmrc')).find(Boolean) ?? '');
  const classic = [
    ...folders.map((from) => ({ base: disk.absolute(from), pairs: classicPairs(textOf(from, '.yarnrc')) })),
    { base: homedir(), pairs: classicPairs(homeText('.yarnrc')) },
  ];
  const berry = [
    ...folders.map((from) => ({ base: disk.absolute(from), fields: yamlOrNone(disk, below(from, '.yarnrc.yml')) })),
    { base: homedir(), fields: fieldsOrNone(orNothing(() => yamlDocuments(homeText('.yarnrc.yml'))[0])) },
  ];
  const pnpm = yamlOrNone(disk, below(folder, 'pnpm-workspace.yaml'));

  const fromEnvironment = (value: string | undefined): string[] => (value ? [resolve(here, value)] : []);
  const classicPaths = (name: string): string[] =>
    classic.flatMap(({ base, pairs }) => pairs.filter(([key]) => key === name).map(([, path]) => resolve(base, path)));
  const berryPaths = (name: string): string[] =>
    berry.flatMap(({ base, fields }) =>
      typeof fields[name] === 'string' ? [resolve(base, withVariables(fields[name]))] : [],
    );
  const addresses: Pair[] = [
    ...npm.registries,
    ...[env.YARN_REGISTRY, env.YARN_NPM_REGISTRY_SERVER, env.pnpm_config_registry, env.PNPM_CONFIG_REGISTRY].map(
      (address): Pair => ['', address ?? ''],
    ),
    ...classic.flatMap(({ pairs }) => scopedRegistries(pairs)),
    ...berry.flatMap(({ fields }) => berryRegistries(fields)),
    ...scopedRegistries(textEntries(pnpm)),
    ...textEntries(pnpm.registries).map(([scope, address]): Pair => [scope === 'default' ? '' : scope, address]),
  ];
  const globalFolders = [...fromEnvironment(env.YARN_GLOBAL_FOLDER), ...berryPaths('globalFolder'), usualBerryFolder()];
  return {
    registries: addresses.flatMap(([scope, address]) => {
      const host = hostOf(withVariables(address));
      return host ? [{ scope, host }] : [];
    }),
    npmCache: npm.cache,
    classicCaches: [
      ...fromEnvironment(env.YARN_CACHE_FOLDER),
      ...classicPaths('cache-folder'),
      usualClassicCache(),
      // Where Yarn puts root's cache.
      '/usr/local/share/.cache/yarn',
    ],
    classicMirrors: classicPaths('yarn-offline-mirror'),
    berryCaches: [
      ...fromEnvironment(env.YARN_CACHE_FOLDER),
      ...berryPaths('cacheFolder'),
      join(here, '.yarn', 'cache'),
      ...globalFolders.map((global) => join(global, 'cache')),
    ],
  };
}
