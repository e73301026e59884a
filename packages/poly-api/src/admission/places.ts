// Where admission keeps things: in the project, and in the owner's configuration.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { Failure, UsageError } from '@poly-lang/core';
import { targetOf } from '@poly-lang/pins/files';
import { readIfThere } from './disk.ts';

export const SETTINGS_PATH = 'poly.json';
export const CERTIFICATE_PATH = 'poly.cert';
export const ACCEPTANCES_PATH = 'poly.accepted';
export const STATE_FOLDER = '.poly';

/** A relative folder would be one of the current project's, so it is not used. */
export function userFolder(variable: string, inHome: string, holds: string): string {
  const given = process.env[variable] ?? '';
  const folder = isAbsolute(given) ? given : join(homedir(), inHome);
  if (!isAbsolute(folder)) throw new Failure(`Your ${holds} cannot be found. Set ${variable} to a full path.`);
  return join(folder, 'poly');
}

export const ownerFolder = (): string => userFolder('XDG_CONFIG_HOME', '.config', 'configuration');

export function projectFolder(dir: unknown, cwd: string = process.cwd()): string {
  if (typeof dir !== 'string' || dir === '') throw new UsageError("Name the project's folder.");
  const root = resolve(cwd, dir);
  const found = targetOf(root);
  if (found?.isDirectory()) return root;
  throw new Failure(
    found ? `${dir} is a file. Name the project's folder.` : `There is no folder ${dir}. Check the path.`,
  );
}

const isProject = (folder: string): boolean => existsSync(join(folder, SETTINGS_PATH));

const PROJECTS_SHOWN_MAX = 3;

function projectsNear(root: string): string[] {
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder))
    if (isProject(dirname(folder))) return [dirname(folder)];
  try {
    return readdirSync(root)
      .sort()
      .map((name) => join(root, name))
      .filter(isProject);
  } catch {
    return [];
  }
}

/** Someone in the wrong folder who is only told to `poly init` would start a second project. */
export function notAProject(root: string): Failure {
  const near = projectsNear(root).slice(0, PROJECTS_SHOWN_MAX);
  const advice =
    near.length > 0
      ? `Did you mean the project in ${near.join(' or ')}? Run this there. For a new project here, run \`poly init\`.`
      : 'Run `poly init` there, or `poly admit --dev` to try things out.';
  return new Failure(`There is no poly.json in ${root}. ${advice}`);
}

export function settingsBytes(root: string): Buffer {
  const bytes = readIfThere(join(root, SETTINGS_PATH));
  if (bytes) return bytes;
  throw notAProject(root);
}
