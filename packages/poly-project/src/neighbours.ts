// The files among which `use` looks: those of the project, or outside one those of the same folder.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { byText } from '@poly-lang/core';

/** A dot-file is an editor's lock or macOS's `._` twin, and a dot-folder a tool's own. */
export const isSkipped = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

const isProject = (folder: string): boolean => existsSync(join(folder, 'poly.json'));

/** What cannot be read is passed over: nothing says that it is wanted, and a `use` that finds no module is an error. */
export function ifReadable<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) return [];
    throw error;
  }
}

function programsIn(folder: string, isDeep: boolean): string[] {
  return ifReadable(() => readdirSync(folder, { withFileTypes: true }))
    .filter(({ name }) => !isSkipped(name))
    .sort((a, b) => byText(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return isDeep && !isProject(path) ? programsIn(path, true) : [];
      return /(?<!\.policy)\.poly$/i.test(entry.name) ? ifReadable(() => (statSync(path).isFile() ? [path] : [])) : [];
    });
}

/** The nearest folder with a `poly.json`, from this absolute one upwards. */
export function projectAbove(folder: string): string | undefined {
  if (isProject(folder)) return folder;
  return folder === dirname(folder) ? undefined : projectAbove(dirname(folder));
}

/** Both are absolute. A project inside the project is another one. */
export function programsNear(folder: string): string[] {
  const project = projectAbove(folder);
  return programsIn(project ?? folder, project !== undefined);
}
