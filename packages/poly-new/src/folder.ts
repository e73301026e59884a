// The new project's folder. Every file is created, and none is ever opened that was already there.
import { existsSync, lstatSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { Failure, messageOf } from '@poly-lang/core';

/** Holds no `.poly` file, so that `poly check` sees only the draft that was kept. */
export const DRAFTING = 'drafting';

export interface Folder {
  /** As the user would write it, from the current folder. */
  readonly pathOf: (file: string) => string;
  /** Gives the name that it took: `file`, or with a number if that is taken. */
  readonly create: (file: string, text: string) => string;
  readonly append: (file: string, text: string) => void;
}

const numbered = (file: string, number: number): string =>
  number === 1 ? file : file.replace(/(?=\.[^./]*$)|$/, `-${number}`);

function refuseOccupied(dir: string, root: string, descriptionFile: string | undefined): void {
  if (!lstatSync(root, { throwIfNoEntry: false })) return;
  if (!existsSync(root) || !statSync(root).isDirectory())
    throw new Failure(`${dir} already exists and is not a folder. Nothing is overwritten: choose another name.`);
  // A new repository has dot-files, and a try that gave no draft leaves its transcript.
  const isHarmless = (name: string): boolean =>
    name.startsWith('.') ||
    (name === DRAFTING && lstatSync(join(root, name)).isDirectory()) ||
    join(root, name) === descriptionFile;
  const held = readdirSync(root).find((name) => !isHarmless(name));
  if (held !== undefined)
    throw new Failure(`${dir} already exists and holds ${held}. Nothing is overwritten: name a new or empty folder.`);
}

export function claimFolder(dir: string, cwd: string, descriptionFile?: string): Folder {
  const root = resolve(cwd, dir);
  function writing<Result>(write: () => Result): Result {
    try {
      return write();
    } catch (error) {
      if (error instanceof Failure) throw error;
      throw new Failure(`Cannot write in ${dir}: ${messageOf(error)}. Name a folder that you can write.`);
    }
  }
  writing(() => {
    refuseOccupied(dir, root, descriptionFile);
    mkdirSync(root, { recursive: true });
  });
  return {
    pathOf: (file) => join(dir, file),
    create: (file, text) =>
      writing(() => {
        mkdirSync(join(root, parse(file).dir), { recursive: true });
        let number = 1;
        while (lstatSync(join(root, numbered(file, number)), { throwIfNoEntry: false })) number++;
        writeFileSync(join(root, numbered(file, number)), text, { flag: 'wx' });
        return numbered(file, number);
      }),
    append: (file, text) => writing(() => writeFileSync(join(root, file), text, { flag: 'a' })),
  };
}
