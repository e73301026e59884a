// The library's types. The workspace packages are private, so their names are replaced by paths between the files.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, posix, resolve } from 'node:path';
import { jsonText, readJson, withTemporaryFolder, writeFile } from '../files.ts';
import { compile } from '../typescript.ts';

/** After `from` or `import`, as the compiler prints them. A comment's lines begin with `*` or `/`. */
const SPECIFIER = /(?<=^(?!\s*[*/]).*\b(?:from |import |import\())(['"])([^'"]+)\1/gm;

/** Each importable name of the workspace, with its file below packages/. */
function workspaceExports(): Map<string, string> {
  const files = new Map<string, string>();
  for (const folder of readdirSync('packages').filter((name) => existsSync(`packages/${name}/package.json`))) {
    const { name, exports = {} } = readJson<{ name: string; exports?: Record<string, string> }>(
      `packages/${folder}/package.json`,
    );
    for (const [subpath, file] of Object.entries(exports))
      files.set(posix.join(name, subpath), posix.join(folder, file));
  }
  return files;
}

function emitAll(scratch: string): string {
  const outDir = join(scratch, 'types');
  const compilerOptions = {
    noEmit: false,
    // Checking is the job of `npm run types`; set-up has to be quick.
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    rootDir: resolve('packages'),
    outDir,
    typeRoots: [resolve('node_modules/@types')],
  };
  const include = [resolve('packages/*/src')];
  writeFile(join(scratch, 'tsconfig.json'), jsonText({ extends: resolve('tsconfig.json'), compilerOptions, include }));
  compile(['--project', scratch], "The library's types could not be written:");
  return outDir;
}

/** The declaration files that `entries` reach, by their paths below packages/. */
export function declarationsOf(entries: readonly string[]): Map<string, string> {
  const exported = workspaceExports();
  return withTemporaryFolder((scratch) => {
    const emitted = emitAll(scratch);
    const declarations = new Map<string, string>();
    const reached = new Set(entries.map((entry) => posix.relative('packages', entry)));
    for (const file of reached) {
      const path = file.replace(/\.ts$/, '.d.ts');
      const text = readFileSync(join(emitted, path), 'utf8').replace(SPECIFIER, (quoted, _, specifier: string) => {
        if (isBuiltin(specifier)) return quoted;
        const target = specifier.startsWith('.')
          ? posix.join(posix.dirname(file), specifier.replace(/\.js$/, '.ts'))
          : exported.get(specifier);
        if (!target) {
          throw new Error(
            `The library's types reach "${specifier}" through packages/${file}, and an installed Poly has no ` +
              'dependencies. Keep that type out of what the file exports.',
          );
        }
        reached.add(target);
        return `'./${posix.relative(posix.dirname(file), target).replace(/\.ts$/, '.js')}'`.replace("'./../", "'../");
      });
      declarations.set(path, text);
    }
    return declarations;
  });
}
