// biome-ignore-all lint/suspicious/noTemplateCurlyInString: that is how .npmrc names a variable
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { npmCacheFolder } from '../src/npm/config.ts';
import { scratch, write } from './fixtures.ts';

afterEach(() => vi.unstubAllEnvs());

it.each([
  [{}, {}, 'home/.npm'],
  [{}, { 'home/.npmrc': 'cache=~/c' }, 'home/c'],
  [{}, { 'home/.npmrc': 'cache=~/c', 'app/.npmrc': '\uFEFF; note\r\ncache = "my cache"\r\n' }, 'app/my cache'],
  [{}, { 'app/.npmrc': 'cache=a\ncache=${HOME}/b # why\n[section]\ncache=c' }, 'home/b'],
  [{}, { 'prefix/etc/npmrc': 'cache=~/global' }, 'home/global'],
  [{ npm_config_userconfig: '~/other' }, { 'home/other': 'cache=~/o', 'home/.npmrc': 'cache=~/c' }, 'home/o'],
  [{ NPM_CONFIG_CACHE: '~/env' }, { 'app/.npmrc': 'cache=a' }, 'home/env'],
])("finds npm's cache with %j and %j", (variables, files, expected) => {
  const top = scratch();
  for (const name of Object.keys(process.env)) if (/^npm_config_/i.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ HOME: join(top, 'home'), PREFIX: join(top, 'prefix'), ...variables }))
    vi.stubEnv(name, value);
  for (const [path, text] of Object.entries(files)) write(top, path, text);
  expect(npmCacheFolder(join(top, 'app'))).toBe(join(top, expected));
});
