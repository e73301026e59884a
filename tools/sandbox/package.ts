// Compiles one package. It is compiled inside its output, where nothing resolves but what its row allows.
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copy, filesUnder, jsonText, readJson, writeFile } from '../files.ts';
import { compile } from '../typescript.ts';
import { readPlan } from './plan.ts';

interface Plan {
  readonly folder: string;
  readonly source: string;
  readonly modules: string;
  /** The built packages that it may import, by name. */
  readonly imports: Readonly<Record<string, string>>;
}

interface Row {
  readonly exports?: unknown;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
}

const { out, folder, source, modules, imports } = readPlan<Plan>();
const row = readJson<Row>(join(source, 'package.json'));

function allow(name: string, target: string): void {
  const path = join(out, 'node_modules', name);
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

const libraries = Object.keys({ ...row.dependencies, ...row.devDependencies });
const typings = ['node', ...libraries].map((name) => `@types/${name.replace('@', '').replace('/', '__')}`);
for (const [name, built] of Object.entries(imports)) allow(name, built);
for (const name of new Set([...libraries, ...typings])) {
  const places = [join(modules, 'packages', folder, 'node_modules', name), join(modules, 'node_modules', name)];
  const installed = places.find((place) => existsSync(place));
  if (installed) allow(name, installed);
}

copy(source, join(out, 'source'));
const files = filesUnder(source).filter((path) => path.startsWith('src/') && path.endsWith('.ts'));
if (files.length > 0) {
  const compilerOptions = {
    noEmit: false,
    declaration: true,
    rewriteRelativeImportExtensions: true,
    rootDir: join(out, 'source'),
    outDir: join(out, 'lib'),
    typeRoots: [join(out, 'node_modules/@types')],
  };
  const paths = files.map((path) => join(out, 'source', path));
  writeFile(
    'package.tsconfig.json',
    jsonText({ extends: './tsconfig.json', compilerOptions, include: [], files: paths }),
  );
  compile(
    ['--project', 'package.tsconfig.json'],
    `packages/${folder} does not compile from its own files that git tracks and the dependencies in its package.json:`,
  );
}

const exports = JSON.stringify(row.exports ?? {}).replace(/"\.\/(src\/[^"]+)\.ts"/g, '"./lib/$1.js"');
writeFile(join(out, 'package.json'), jsonText({ ...row, exports: JSON.parse(exports) }));
