// The script of `poly check` and its bytecode, as packages/poly-cli/src/precompiled.ts loads them.
import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { bytecodeFileOf, CHECKSUM_FLAG, originOf } from '@poly-lang/cli/precompiled';
import { build } from 'esbuild';
import { CHECK_SCRIPT } from '../bundle.ts';

/**
 * Compiles every function and runs none, so that no kind of program is favoured and nothing depends on a clock.
 * Laziness is put back because V8 refuses bytecode that was stored under other flags.
 */
const COMPILER = `
  const text = fs.readFileSync(0, 'utf8');
  v8.setFlagsFromString('--no-lazy');
  const script = new vm.Script(text);
  v8.setFlagsFromString('--lazy');
  v8.setFlagsFromString('--${CHECKSUM_FLAG}');
  process.stdout.write(script.createCachedData());`;

/** The same bytes every time, for one Node. They hold strings' hashes, which V8 would otherwise seed at random. */
export function bytecodeOf(text: string): Buffer {
  const bytecode = execFileSync(process.execPath, ['--random-seed=1', '--eval', COMPILER], {
    input: text,
    env: { ...process.env, NODE_OPTIONS: undefined, NODE_V8_COVERAGE: '' },
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return Buffer.concat([...originOf(Buffer.from(text)), bytecode]);
}

/** Node lets a script `import()` only under an experimental flag, so its loader does that for it. */
export function withoutImports(bundled: string): string {
  const text = bundled.replace(/\bimport\((?="\.\/|"node:|`data:)/g, 'importModule(');
  const left = /\bimport\(.{0,40}/.exec(text);
  if (left) throw new Error(`The script of \`poly check\` has an import of a form that is not known here: ${left[0]}`);
  return text;
}

export async function precompiledCheck(): Promise<[name: string, content: string | Buffer][]> {
  const [bundled] = (await build({ ...CHECK_SCRIPT, write: false })).outputFiles;
  const [name, text] = [basename(bundled.path), withoutImports(bundled.text)];
  return [
    [name, text],
    [bytecodeFileOf(name), bytecodeOf(text)],
  ];
}
