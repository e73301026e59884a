// A seed is a folder of seeds/, with a README and one program of the folder's name, whose first comment describes it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { didYouMean, Failure, messageOf, UsageError } from '@poly-lang/core';
import { installRoot } from '@poly-lang/pins/root';

export interface Seed {
  readonly name: string;
  readonly summary: string;
  readonly program: string;
  readonly readme: string;
  /** Every file, by its name. */
  readonly files: ReadonlyMap<string, string>;
}

const namesIn = (folder: string, kind: 'isFile' | 'isDirectory'): string[] =>
  readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry[kind]() && !entry.name.startsWith('.') ? [entry.name] : []))
    .sort();

function readSeed(folder: string, name: string): Seed {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8');
  const program = read(`${name}.poly`);
  const files = new Map(namesIn(folder, 'isFile').map((file) => [file, read(file)]));
  return { name, summary: /^\/\/ (.*)/.exec(program)?.[1] ?? '', program, readme: read('README.md'), files };
}

export function readSeeds(): Seed[] {
  const root = join(installRoot(), 'seeds');
  try {
    return namesIn(root, 'isDirectory').map((name) => readSeed(join(root, name), name));
  } catch (error) {
    throw new Failure(`Poly's seeds cannot be read: ${messageOf(error)}. Install Poly again.`);
  }
}

export function seedCalled(name: string, seeds: readonly Seed[]): Seed {
  const seed = seeds.find((each) => each.name === name);
  if (seed) return seed;
  const names = seeds.map((each) => each.name);
  const likely = didYouMean(name, names);
  throw new UsageError(`\`${name}\` is not a seed; ${likely ? `${likely} The` : 'the'} seeds are ${names.join(', ')}.`);
}
