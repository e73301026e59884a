// A handler's file to the one ES module that QuickJS runs. Lines keep their numbers, so that a failure can name one.
import { Script } from 'node:vm';
import { Failure, printable } from '@poly-lang/core';
import { getFormattedTokens, type Transform, transform } from 'sucrase';

interface Token {
  readonly line: number;
  /** A keyword or a mark is its own label. Others are `name`, `string` and the like. */
  readonly label: string;
  readonly text: string;
}

const fault = (path: string, line: number, message: string): Failure =>
  new Failure(printable(`${path}:${line}: ${message}`));

const syntaxFault = (path: string, line: number, { message }: Error): Failure =>
  fault(path, line, `this handler has a syntax error: ${message.replace(/\.?( \(\d+:\d+\))?$/, '')}.`);

function rewrite(path: string, text: string, transforms: Transform[]): string {
  try {
    return transform(text, { transforms, disableESTransforms: true }).code;
  } catch (error) {
    throw syntaxFault(path, (error as { loc?: { line: number } }).loc?.line ?? 1, error as Error);
  }
}

/** Sucrase publishes its tokens only as a table. */
function tokensOf(code: string): Token[] {
  const rows = getFormattedTokens(code, { transforms: [] }).matchAll(/^(\d+):\d+-\d+:\d+ +(\S+) +(\S*)/gm);
  return [...rows].map(([, line, label, text]) => ({ line: Number(line), label, text }));
}

function isImport({ label, text }: Token, at: number, tokens: readonly Token[]): boolean {
  const [before, next, afterNext] = [tokens[at - 1], tokens[at + 1], tokens[at + 2]].map((token) => token?.label);
  if (label === 'import') return next !== '.';
  if (label !== 'name' || before === '.') return false;
  return (text === 'from' && next === 'string') || (text === 'require' && next === '(' && afterNext === 'string');
}

function exportsDefault({ text }: Token, at: number, tokens: readonly Token[]): boolean {
  const before = tokens[at - 1];
  return text === 'default' && (before?.label === 'export' || before?.text === 'as');
}

/** Sucrase lets much through, such as an `await` outside an `async` function. This compiles the code, and never runs it. */
function refuseEarlyErrors(path: string, code: string): void {
  const body = rewrite(path, code, ['imports']).replace(/^#!.*/, '');
  try {
    new Script(`(async function () {${body}\n})`, { filename: 'handler' });
  } catch (error) {
    throw syntaxFault(path, Number(/^handler:(\d+)/.exec((error as Error).stack ?? '')?.[1] ?? 1), error as Error);
  }
}

/** The same text gives the same bytes. Throws `Failure`. */
export function compileHandler(path: string, text: string): string {
  if (!/\.m?[jt]s$/.test(path))
    throw new Failure(printable(`${path} cannot be a handler. Name a file that ends in .js, .mjs, .ts or .mts.`));
  const source = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const code = rewrite(path, source, path.endsWith('ts') ? ['typescript'] : []);
  const tokens = tokensOf(code);
  const imported = tokens.find(isImport);
  if (imported) {
    throw fault(
      path,
      imported.line,
      'a handler is one file, and imports nothing when it runs. Use `import type` for types, and copy or bundle code into it.',
    );
  }
  if (!tokens.some(exportsDefault))
    throw fault(path, 1, 'this handler has no default export. Write `export default async (data, context) => …`.');
  refuseEarlyErrors(path, code);
  return code;
}
