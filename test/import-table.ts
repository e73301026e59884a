// Holds each package to its row, which is its package.json, by the import graph that esbuild resolves.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { resolve } from 'node:path';
import { build } from 'esbuild';

const NETWORK = ['net', 'tls', 'http', 'https', 'http2', 'dgram', 'dns', 'dns/promises', 'inspector'].map(
  (name) => `node:${name}`,
);
const PROCESSES = ['node:child_process', 'node:cluster'];

/** These only, whatever a row says, and through npm libraries too. */
const mayUse = (folder, builtin) =>
  NETWORK.includes(builtin)
    ? folder === 'poly-io'
    : !PROCESSES.includes(builtin) || ['poly-new', 'poly-mine'].includes(folder);

/** The library is imported by programs that must not pay for these, or hold their powers. */
const ON_DEMAND = ['poly-new', 'poly-mine', 'poly-audit', 'poly-run', 'poly-serve', 'poly-io', 'poly-agent'];
/** But for the two classes of error that the library exports. */
const ERRORS = /poly-run\/src\/(public|errors|effects\/handler-types)\.ts$/;

/** A Python package has no package.json, and a test of its own holds its imports. */
export const ROWS = new Map(
  readdirSync('packages')
    .filter((folder) => !existsSync(`packages/${folder}/pyproject.toml`))
    .map((folder) => [folder, JSON.parse(readFileSync(`packages/${folder}/package.json`, 'utf8'))]),
);

const folderOfName = (name) => [...ROWS].find(([, row]) => row.name === name)?.[0];
const folderOfPath = (path) => (path.includes('node_modules/') ? undefined : /^packages\/([^/]+)\//.exec(path)?.[1]);
const libraryOf = (path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1];
const builtinOf = (path) => (isBuiltin(path) ? `node:${path.replace(/^node:/, '')}` : undefined);

/** The packages whose code this one may run. */
export function reach(folder: string): string[] {
  const { dependencies = {}, poly } = ROWS.get(folder);
  const direct = Object.keys(dependencies).filter((name) => !poly.typesOnly?.includes(name));
  return direct.flatMap((name) => folderOfName(name) ?? []).flatMap((each) => [each, ...reach(each)]);
}

function builtinsBehind(inputs, library) {
  const files = new Set([library]);
  for (const file of files) for (const { path } of inputs[file]?.imports ?? []) files.add(path);
  return [...files].flatMap((path) => builtinOf(path) ?? []);
}

function faults(inputs, folder, { path, external }) {
  const { dependencies = {}, poly } = ROWS.get(folder);
  const [builtin, library, other] = [builtinOf(path), libraryOf(path), folderOfPath(path)];
  if (builtin) return poly.builtins.includes(builtin) && mayUse(folder, builtin) ? [] : [builtin];
  if (library) {
    const banned = [...new Set(builtinsBehind(inputs, path))].filter((each) => !mayUse(folder, each));
    return [...(library in dependencies ? [] : [library]), ...banned.map((each) => `${each} through ${library}`)];
  }
  if (external) return [path];
  return other === folder || reach(folder).includes(other) ? [] : [other ?? path];
}

function loadedEagerly(inputs, entry) {
  const files = new Set([entry]);
  for (const file of files)
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind !== 'dynamic-import') files.add(path);
  return ON_DEMAND.filter((folder) => [...files].some((file) => folderOfPath(file) === folder && !ERRORS.test(file)));
}

/** `additions` appends code to source files, to show that the check can fail. */
export async function importViolations(additions: Record<string, string> = {}): Promise<string[]> {
  const entryPoints = [...ROWS.keys()].flatMap((folder) =>
    readdirSync(`packages/${folder}/src`, { recursive: true })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => `packages/${folder}/src/${name}`),
  );
  const append = (bundler) =>
    bundler.onLoad({ filter: /\.(ts|js)$/ }, ({ path }) => {
      const added = Object.entries(additions).find(
        ([file]) => path.endsWith(file) && (file.startsWith('/') || resolve(file) === path),
      );
      return added && { contents: `${readFileSync(path, 'utf8')}\n${added[1]}`, loader: 'ts' };
    });
  const options = {
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    outdir: 'unwritten',
    logLevel: 'silent',
  };
  const { metafile } = await build({
    ...options,
    entryPoints,
    write: false,
    metafile: true,
    plugins: [{ name: 'append', setup: append }],
  });
  const violations = Object.entries(metafile.inputs).flatMap(([file, { imports }]) => {
    const folder = folderOfPath(file);
    return folder
      ? imports.flatMap((edge) => faults(metafile.inputs, folder, edge)).map((fault) => `${folder} imports ${fault}`)
      : [];
  });
  const entries = [
    'packages/poly-api/src/index.ts',
    'packages/poly-cli/src/main.ts',
    'packages/poly-cli/src/check-command.ts',
    'packages/poly-cli/src/any-command.ts',
  ];
  const eager = entries.flatMap((entry) =>
    loadedEagerly(metafile.inputs, entry).map((folder) => `${folderOfPath(entry)} loads ${folder} at start-up`),
  );
  return [...new Set([...violations, ...eager])];
}
