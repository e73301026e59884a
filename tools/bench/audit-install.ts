// The installs that the audit is timed on: a real one from the registry, and one of ten times its size.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { contentFiles } from '@poly-lang/pins/moving';
import { npmSettings } from '@poly-lang/pins/npm';
import { readJson, writeFile } from '../files.ts';
import { execute } from './measure.ts';

const DEPENDENCIES = {
  '@babel/preset-env': '7.24.7',
  eslint: '8.57.0',
  express: '4.19.2',
  jest: '29.7.0',
  react: '18.3.1',
  'react-dom': '18.3.1',
  typescript: '5.4.5',
  webpack: '5.92.1',
  'webpack-cli': '5.1.4',
};

/** gzip keeps a time here, which changes an archive's hash and nothing in it. */
const GZIP_TIME_OFFSET = 4;

interface NpmLock {
  readonly packages: Record<string, { readonly integrity?: string }>;
}

let scratch: string | undefined;

function newProject(name: string, manifest: object): string {
  if (scratch === undefined) {
    const folder = mkdtempSync(join(tmpdir(), 'poly-bench-'));
    process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
    scratch = folder;
  }
  const project = join(scratch, name);
  writeFile(join(project, 'package.json'), JSON.stringify(manifest));

  return project;
}

/** Where the archives of a multiplied install are. The real one's are in the user's cache. */
export const cacheOf = (multiplied: string): string => join(dirname(multiplied), 'cache');

export function realInstall(): string {
  const project = newProject('real', { name: 'real', dependencies: DEPENDENCIES });
  execute(['npm', 'install', '--ignore-scripts', '--prefer-offline', '--prefix', project], { cwd: project });
  return project;
}

/** One lockfile with that many copies of the install, each a workspace. No two share an archive, so all are unpacked. */
export function multipliedInstall(real: string, times: number): string {
  const names = Array.from({ length: times }, (_, at) => `copy-${at}`);
  const project = newProject('multiplied', { workspaces: names });
  const { cache } = npmSettings(real, '');
  const packages: Record<string, object> = { '': { workspaces: names } };
  for (const [at, name] of names.entries()) {
    writeFile(join(project, name, 'package.json'), JSON.stringify({ name, dependencies: DEPENDENCIES }));
    execute(['cp', '-a', join(real, 'node_modules'), join(project, name)]);
    for (const [path, entry] of Object.entries(readJson<NpmLock>(join(real, 'package-lock.json')).packages)) {
      const key = path === '' ? name : `${name}/${path}`;
      packages[key] = entry;
      if (entry.integrity === undefined || !existsSync(join(real, path))) continue;
      const tarball = readFileSync(contentFiles(cache, entry.integrity)[0]);
      tarball.writeUInt32LE(at + 1, GZIP_TIME_OFFSET);
      const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
      const [file] = contentFiles(cacheOf(project), integrity);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, tarball);
      packages[key] = { ...entry, integrity };
    }
  }
  mkdirSync(join(project, 'node_modules'));
  writeFile(join(project, 'package-lock.json'), JSON.stringify({ lockfileVersion: 3, packages }, null, 2));
  return project;
}
