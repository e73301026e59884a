import { audit } from '@poly-lang/audit';
import { onTestFinished, vi } from 'vitest';
import { integrity, pack, putInCache, scratch, write } from '../../poly-pins/test/fixtures.ts';

export const REGISTRY = 'https://registry.example.com';
export const COMMIT = 'a'.repeat(40);
export const SOME_HASH = integrity('some bytes');

export const addressOf = (name, version, base = REGISTRY) =>
  `${base}/${name}/-/${name.split('/').at(-1)}-${version}.tgz`;

/** A folder with these files, on a machine whose only registry is REGISTRY and whose caches are empty. */
export function folderWith(files) {
  const [root, home] = [scratch(), scratch()];
  vi.stubEnv('HOME', home);
  for (const name of ['npm_config_userconfig', 'npm_config_globalconfig']) vi.stubEnv(name, `${home}/none`);
  vi.stubEnv('npm_config_cache', `${home}/cache`);
  vi.stubEnv('npm_config_registry', REGISTRY);
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [path, content] of Object.entries(files)) write(root, path, content);
  return root;
}

/** package.json and package-lock.json for these entries, each of which the project asks for unless `asks` says otherwise. */
export function npmFiles(entries, asks = undefined) {
  const dependencies =
    asks ?? Object.fromEntries(Object.entries(entries).map(([name, { version = '1.0.0' }]) => [name, version]));
  const packages = Object.entries(entries).map(([name, entry]) => [
    `node_modules/${name}`,
    { version: '1.0.0', integrity: SOME_HASH, ...entry },
  ]);
  const lock = {
    lockfileVersion: 3,
    packages: { '': { name: 'shop', dependencies }, ...Object.fromEntries(packages) },
  };
  return { 'package.json': { name: 'shop', dependencies }, 'package-lock.json': `${JSON.stringify(lock, null, 2)}\n` };
}

/** A project with `a@1.0.0` installed as npm would, and its tarball in the cache. */
export function installed(manifest = {}, files = {}) {
  const tarball = pack('a@1.0.0', manifest, files);
  const root = folderWith(npmFiles({ a: { integrity: integrity(tarball) } }));
  const all = {
    'package.json': { name: 'a', version: '1.0.0', license: 'MIT', ...manifest },
    'index.js': 'module.exports = "a@1.0.0";',
    ...files,
  };
  for (const [path, content] of Object.entries(all)) write(root, `node_modules/a/${path}`, content);
  return { root, tarball, cached: cache('a@1.0.0', tarball) };
}

export const cache = (spec, tarball, options = {}) =>
  putInCache(process.env.npm_config_cache, spec, tarball, { registry: REGISTRY, ...options });

export const codesIn = ({ findings }) => findings.map(({ code }) => code);

export const auditPins = (files, options = {}) => audit(folderWith(files), { lockOnly: true, ...options });
