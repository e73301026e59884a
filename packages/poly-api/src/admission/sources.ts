// A project's programs, each read once. `use` looks among these very texts and no others.
import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { byText, Failure, isPolicyFile, type Problem, type Source } from '@poly-lang/core';
import { targetOf } from '@poly-lang/pins/files';
import { decode, isSkipped } from '@poly-lang/project';
import { cannot, readIfThere } from './disk.ts';
import { SETTINGS_PATH } from './places.ts';

export interface ProjectSource extends Source {
  readonly bytes: Uint8Array;
  readonly problem?: Problem;
  readonly neighbours: () => readonly ProjectSource[];
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw cannot('read', folder, error);
  }
}

/** From the root, with `/`. A project inside the project is another one, and a link to a folder is not followed. */
export function sourcePaths(root: string, below = ''): string[] {
  return entriesOf(join(root, below))
    .filter(({ name }) => !isSkipped(name))
    .flatMap((entry) => {
      const path = below + entry.name;
      if (entry.isDirectory()) return existsSync(join(root, path, SETTINGS_PATH)) ? [] : sourcePaths(root, `${path}/`);
      return /\.poly$/i.test(path) && !targetOf(join(root, path))?.isDirectory() ? [path] : [];
    })
    .sort(byText);
}

/** `files` has the bytes of each by its path, as a build's do; what is no program is passed over. */
export function sourcesAmong(files: ReadonlyMap<string, Uint8Array>): ProjectSource[] {
  const neighbours = (): ProjectSource[] => sources.filter(({ file }) => !isPolicyFile(file));
  const sources: ProjectSource[] = [...files]
    .filter(([file]) => /\.poly$/i.test(file))
    .map(([file, bytes]) => ({ file, bytes, ...decode(bytes), neighbours }));
  return sources;
}

export function readProjectSources(root: string): ProjectSource[] {
  const files = sourcePaths(root).map((path) => {
    if (/[\\\p{Cc}]/u.test(path))
      throw new Failure(
        `The name ${JSON.stringify(path)} would not survive a checkout on every system. Rename the file.`,
      );
    const bytes = readIfThere(join(root, path));
    if (!bytes) throw new Failure(`Cannot read ${path}: it is a link to nothing. Mend or remove the link.`);
    return [path, bytes] as const;
  });
  if (files.length > 0) return sourcesAmong(new Map(files));
  throw new Failure(
    `There is no .poly file in ${root} or below it. Write a program there, or start with \`poly new\`.`,
  );
}
