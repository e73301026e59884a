// What a search depends on, as a text that comments, layout and the rest of the file do not change.
import { createHash } from 'node:crypto';
import type { Task } from '@poly-lang/check';
import { type Decl, type Module, type Span, showPath } from '@poly-lang/core';

export interface Fingerprint {
  readonly key: string;
  /** The task's spans, in an order that is the same for every task with this key. */
  readonly spans: readonly Span[];
}

const isSpan = (part: object): part is Span => 'start' in part && 'end' in part && typeof part.start === 'number';

const partsOf = (node: object): [string, unknown][] =>
  Object.entries(node instanceof Map || node instanceof Set ? [...node] : node);

function wordsIn(node: unknown, words: Set<string>): Set<string> {
  if (typeof node === 'string') words.add(node);
  else if (typeof node === 'object' && node !== null) for (const part of Object.values(node)) wordsIn(part, words);
  return words;
}

function namesOf(decl: Decl): string[] {
  if (decl.kind === 'union') return [decl, ...decl.constructors].map(({ name }) => name.text);
  return 'name' in decl ? [decl.name.text] : [];
}

const words = new WeakMap<Decl, Set<string>>();

/**
 * The task's declaration and those that it mentions, which poly-ref reads for itself. A machine knows no more of
 * another than the parameters of what it sends, and those are in its typed tree.
 */
function declarationsFor({ name }: Task, { path, decls }: Module, governed: Module | undefined): Decl[] {
  const own = name.slice(showPath(path).length + 1);
  const found = new Set(decls.filter((decl) => 'name' in decl && decl.name.text === own));
  for (const decl of found) {
    const mentioned = words.get(decl) ?? wordsIn(decl, new Set());
    words.set(decl, mentioned);
    for (const other of [...decls, ...(governed?.decls ?? [])]) {
      const isWanted = other.kind === 'machine' ? decl.kind === 'configuration' : other.kind !== 'configuration';
      if (isWanted && namesOf(other).some((each) => mentioned.has(each))) found.add(other);
    }
  }
  return [...found];
}

/** For a policy, `governed` is its program. */
export function fingerprintOf(task: Task, parsed: Module, governed?: Module): Fingerprint {
  const spans: Span[] = [];
  // Each distinct part is written once and then goes by its number, since a few lines can declare a huge type.
  const numbers = new Map<string, number>();
  const visited = new Map<object, number>();
  const hash = createHash('sha256');
  function write(part: unknown): string | number {
    if (typeof part === 'function') return '';
    if (typeof part !== 'object' || part === null) return typeof part === 'string' ? JSON.stringify(part) : `=${part}`;
    const known = visited.get(part);
    if (known !== undefined) return known;
    const text = isSpan(part)
      ? `${part.start}-${part.end}`
      : `{${partsOf(part).map(([key, each]) => `${key}:${write(each)}`)}}`;
    if (!numbers.has(text)) {
      numbers.set(text, numbers.size);
      if (isSpan(part)) spans.push(part);
      hash.update(isSpan(part) ? 'span' : text);
    }
    visited.set(part, numbers.get(text) as number);
    return numbers.get(text) as number;
  }
  write([task.name, task.typed, declarationsFor(task, parsed, governed)]);
  return { key: hash.digest('hex'), spans };
}
