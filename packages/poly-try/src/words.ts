// The words of a typed line, and values read from them. A value is read by its shape, so that any bare word can be an
// identity, and a constructor can be cut short.
import { type Place, type Shape, showDomain, suggestion, UsageError, unionValue, type Value } from '@poly-lang/core';

const WORD = /"(?:[^"\\]|\\.)*"|<-|[(){}[\],:=]|(?:(?!<-)[^\s(){}[\],:="])+|"/g;
const MARKS = ['(', ')', '{', '}', '[', ']', ',', ':', '=', '<-', '"'];

/** Still to be read, in order. */
export type Words = string[];

export const wordsOf = (line: string): Words => line.normalize().match(WORD) ?? [];

export function take(words: Words, ...expected: string[]): boolean {
  return expected.includes(words[0]) && words.shift() !== undefined;
}

export function expected(words: Words, what: string): never {
  throw new UsageError(`Expected ${what}, found ${words.length > 0 ? `\`${words[0]}\`` : 'the end of the line'}.`);
}

/** The names that the word is, or else is but for case, or else starts. */
export function meantBy(word: string, names: readonly string[]): string[] {
  const lower = word.toLowerCase();
  const tests = [
    (name: string) => name === word,
    (name: string) => name.toLowerCase() === lower,
    (name: string) => name.toLowerCase().startsWith(lower),
  ];
  return tests.map((test) => [...new Set(names)].filter(test)).find(({ length }) => length > 0) ?? [];
}

export function oneMeantBy(word: string, names: readonly string[], noun: string): string {
  const meant = meantBy(word, names);
  if (meant.length === 1) return meant[0];
  if (meant.length > 1) throw new UsageError(`\`${word}\` could be ${meant.join(' or ')}.`);
  throw new UsageError(`\`${word}\` is not ${noun}; ${suggestion(word, names)}`);
}

function bare(words: Words, what: string): string {
  return words.length === 0 || MARKS.includes(words[0]) ? expected(words, what) : (words.shift() as string);
}

/** A name with its index, as in `buyers[0]`. */
export function indexedName(words: Words, what: string): string {
  const name = bare(words, what);
  return words[0] === '[' && /^\d+$/.test(words[1]) && words[2] === ']' ? name + words.splice(0, 3).join('') : name;
}

function unquoted(word: string): string {
  try {
    return word.startsWith('"') ? JSON.parse(word) : word;
  } catch {
    throw new UsageError(`${word} has a bad escape. Strings follow JSON.`);
  }
}

/** By name or in order, up to one of the `ends`. What is not given stays undefined. */
export function readPlaces(words: Words, places: readonly Place[], ends: readonly string[]): (Value | undefined)[] {
  const values: (Value | undefined)[] = places.map(() => undefined);
  const names = places.map(({ name }) => name);
  const isNamed = (): boolean => words[1] === ':' || words[1] === '=';
  while (words.length > 0 && (isNamed() || !ends.includes(words[0]))) {
    const at = isNamed()
      ? names.indexOf(oneMeantBy(words.splice(0, 2)[0], names, 'a name here'))
      : values.indexOf(undefined);
    if (at < 0) throw new UsageError(`\`${words[0]}\` is one value too many.`);
    if (values[at] !== undefined) throw new UsageError(`\`${names[at]}\` is given twice.`);
    values[at] = readValue(words, places[at]);
    take(words, ',');
  }
  return values;
}

function readWhole(words: Words, places: readonly Place[], owner: string): Value[] {
  const close = take(words, '{') ? '}' : take(words, '[') ? ']' : expected(words, `\`{\` and the parts of ${owner}`);
  const values = readPlaces(words, places, [close]);
  if (!take(words, close)) expected(words, `\`${close}\``);
  const missing = places.find((_, at) => values[at] === undefined);
  if (missing) throw new UsageError(`${owner} lacks \`${missing.name}\`.`);
  return values as Value[];
}

function readNumber(words: Words, name: string, shape: Extract<Shape, { kind: 'int' | 'conf' }>): number {
  const word = bare(words, `a number for ${name}`);
  const value = /^-?\d+(\.\d+)?$/.test(word) ? Number(word) : Number.NaN;
  if (shape.kind === 'conf') {
    const thousandths = Math.round(value * 1000);
    if (value >= 0 && value <= 1 && thousandths / 1000 === value) return Math.abs(thousandths);
    throw new UsageError(`${name} takes a number from 0 to 1 in thousandths, not \`${word}\`.`);
  }
  const { min = -Infinity, max = Infinity } = shape.bounds ?? {};
  if (Number.isSafeInteger(value) && value >= min && value <= max && !word.includes('.')) return value || 0;
  throw new UsageError(
    `${name} takes a whole number${shape.bounds ? ` in ${showDomain(shape, 'type')}` : ''}, not \`${word}\`.`,
  );
}

function readValue(words: Words, { name, shape }: Place): Value {
  switch (shape.kind) {
    case 'int':
    case 'conf':
      return readNumber(words, name, shape);
    case 'bool':
      return oneMeantBy(bare(words, `true or false for ${name}`), ['true', 'false'], `a value of ${name}`) === 'true';
    case 'string':
      return unquoted(bare(words, `a string for ${name}`));
    case 'identity': {
      const word = indexedName(words, `a name for ${name}`);
      if (word === '""') throw new UsageError(`${name} cannot be empty. Write \`none\` for nobody.`);
      return word === 'none' ? null : unquoted(word);
    }
    case 'record':
      return readWhole(words, shape.fields, name);
    case 'map': {
      const keys = shape.keys ?? Array.from({ length: shape.size }, (_, at) => String(at));
      return readWhole(
        words,
        keys.map((key) => ({ name: key, shape: shape.entry })),
        name,
      );
    }
    case 'union': {
      const names = shape.constructors.map((each) => each.name);
      const word = unquoted(bare(words, `a value for ${name}`)).replace(/.*\./, '');
      const position = names.indexOf(oneMeantBy(word, names, `a value of ${name}`));
      const { fields } = shape.constructors[position];
      return unionValue(shape, position, fields.length > 0 ? readWhole(words, fields, names[position]) : []);
    }
  }
}
