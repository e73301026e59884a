// Finds npm's settings as npm does, since asking npm would start a process.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { decodeText } from '../files/json.ts';

export interface NpmSettings {
  readonly cache: string;
  /** Addresses by scope, where the empty scope stands for all other packages. */
  readonly registries: ReadonlyMap<string, string>;
}

type Settings = readonly (readonly [key: string, value: string])[];

function fromEnvironment(): Settings {
  return Object.entries(process.env).flatMap(([name, value]) =>
    value && /^npm_config_/i.test(name) ? [[name.slice('npm_config_'.length).toLowerCase(), value] as const] : [],
  );
}

function textOf(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch {
    // npm also goes on without a file that it cannot read.
    return '';
  }
}

function fromText(text: string): Settings {
  const settings: [string, string][] = [];
  for (const line of text.split(/[\r\n]+/).map((each) => each.trim())) {
    if (line.startsWith('[')) break;
    const [, name, written] = /^([\w-]+|@[^:\s]+:registry)\s*=\s*(.*)$/.exec(line) ?? [];
    if (name) settings.push([name, /^(["'])(.*)\1$/.exec(written)?.[2] ?? written.replace(/\s*[;#].*/, '')]);
  }
  return settings;
}

const withVariables = (value: string): string =>
  value.replace(/\$\{(\w+)(\?)?\}/g, (whole, name, optional) => process.env[name] ?? (optional ? '' : whole));

/** Of settings in npm's spelling, the addresses by scope. */
export const scopedRegistries = (settings: Settings): Settings =>
  settings
    .filter(([key]) => /^(@.+:)?registry$/.test(key))
    .map(([key, value]) => [key.replace(/:?registry$/, ''), value]);

/** `npmrc` is the text of the project's own file. */
export function npmSettings(root: string, npmrc: string): NpmSettings {
  const settings = new Map<string, string>();
  const addBelow = (layer: Settings): void => {
    for (const [key, value] of new Map(layer)) if (value && !settings.has(key)) settings.set(key, withVariables(value));
  };
  const pathIn = (key: string): string | undefined => {
    const path = settings.get(key);
    return path && (/^~[/\\]/.test(path) ? join(homedir(), path.slice(2)) : resolve(root, path));
  };
  const onWindows = process.platform === 'win32';
  const nodePrefix = onWindows ? dirname(process.execPath) : dirname(dirname(process.execPath));
  addBelow(fromEnvironment());
  addBelow(fromText(npmrc));
  addBelow(fromText(textOf(pathIn('userconfig') ?? join(homedir(), '.npmrc'))));
  const prefix = pathIn('prefix') ?? process.env.PREFIX ?? nodePrefix;
  addBelow(fromText(textOf(pathIn('globalconfig') ?? join(prefix, 'etc', 'npmrc'))));

  const usualCache = onWindows ? join(process.env.LOCALAPPDATA ?? homedir(), 'npm-cache') : join(homedir(), '.npm');
  return { cache: pathIn('cache') ?? usualCache, registries: new Map(scopedRegistries([...settings])) };
}

export const npmCacheFolder = (root: string): string => npmSettings(root, textOf(join(root, '.npmrc'))).cache;
