// Works out which program runs a script. PATH is not searched even here: npx puts a project's own folders on it.
import { realpathSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { targetOf } from '../files/disk.ts';
import { BadFile } from '../launch/open-file.ts';
import { RUNS_THROUGH_LOADER } from '../launch/this-node.ts';

const SYSTEM_FOLDERS = ['/usr/local/bin', '/usr/bin', '/bin'];

function locate(name: string): string {
  if (isAbsolute(name)) return name;
  if (name === 'node' && !RUNS_THROUGH_LOADER) return process.execPath;
  const found = SYSTEM_FOLDERS.map((folder) => join(folder, name)).find((path) => targetOf(path)?.isFile());
  if (found && !name.includes('/')) return found;
  throw new BadFile(
    `its interpreter, ${name}, is not in ${SYSTEM_FOLDERS.join(', ')}; name it with --interpreter PATH`,
  );
}

/** The words of the `#!` line, without `env`. */
function commandOf(script: string, head: Buffer): string[] {
  const line = /^\uFEFF?#!(.*)/.exec(head.toString())?.[1].trim();
  if (!line) return /\.[cm]?js$/.test(realpathSync(script)) ? ['node'] : [];
  const words = line.split(/\s+/);
  return basename(words[0]) === 'env' ? words.slice(words[1] === '-S' ? 2 : 1) : words;
}

/** `chosen` is the user's choice, which takes the place of the script's own. */
export function interpreterOf(script: string, head: Buffer, chosen?: string): { path: string; argv: string[] } {
  const [name, ...argv] = commandOf(script, head);
  const isPlain = name !== undefined && !/^-|=/.test(name) && !argv.some((word) => /['"\\$]/.test(word));
  if (chosen !== undefined) return { path: chosen, argv: isPlain ? argv : [] };
  if (isPlain) return { path: locate(name), argv };
  const fault = name
    ? 'has a #! line that asks more of `env` than a name'
    : 'is no program for this computer, and has no #! line';
  throw new BadFile(`${script} ${fault}; if it is a script, name what runs it with --interpreter PATH`);
}
