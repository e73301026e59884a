// A small check would be mostly V8 compiling Poly, so the build stores the bytecode beside the script, and pins both.
// Nothing is written here. Only a script can be given bytecode: Node has no such way for an ES module.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';

/** A script's text is one function of these, which stand for what a module would have. */
export const SCRIPT_PARAMETERS = ['require', 'importModule', 'moduleUrl'] as const;

export const bytecodeFileOf = (script: string): string => script.replace(/\.js$/, '.bytecode');

/**
 * A file of bytecode starts with the Node and the text that it was made from. V8 compares only its own version and
 * the text's length, so it would run the bytecode of another text, or of a Node that has patched it differently.
 */
export const originOf = (script: Buffer): Buffer[] => [
  Buffer.from(`${JSON.stringify([process.platform, process.arch, process.versions])}\n`),
  script,
];

function bytecodeFor(script: Buffer, url: URL): Buffer | undefined {
  let rest: Buffer;
  try {
    rest = readFileSync(new URL(bytecodeFileOf(url.href)));
  } catch {
    return undefined;
  }
  for (const part of originOf(script)) {
    if (!part.equals(rest.subarray(0, part.length))) return undefined;
    rest = rest.subarray(part.length);
  }
  return rest;
}

/** Unless this is set both when bytecode is stored and when it is loaded, V8 runs damaged bytecode as it finds it. */
export const CHECKSUM_FLAG = 'verify-snapshot-checksum';

/** From its bytecode if that is whole, and of this very text and Node. Otherwise from the text, which costs only time. */
export function compileScript(url: URL): Script {
  const script = readFileSync(url);
  const cachedData = bytecodeFor(script, url);
  // Not imported, since it loads all of Node's streams, and other commands start from this file too.
  const v8: typeof import('node:v8') | undefined = cachedData && createRequire(url)('node:v8');
  v8?.setFlagsFromString(`--${CHECKSUM_FLAG}`);
  const compiled = new Script(script.toString(), { filename: url.href, cachedData });
  v8?.setFlagsFromString(`--no-${CHECKSUM_FLAG}`);
  return compiled;
}

export function runScript(url: URL): void {
  const importModule = (name: string): Promise<unknown> =>
    import(name.startsWith('.') ? new URL(name, url).href : name);
  compileScript(url).runInThisContext()(createRequire(url), importModule, url.href);
}
