// Where a project's state lives. None of it is certified, so it comes from options and the environment.
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { Failure, UsageError } from '@poly-lang/core';
import { loadEngine } from '@poly-lang/pins/engine';
import { shellWord } from '@poly-lang/pins/text';
import { parseProjectName } from '@poly-lang/project/settings';
import { type Database, openSqlite, readAnchors } from '@poly-lang/run';
import type { PostgresPool } from '@poly-lang/run/public';
import { STATE_FOLDER, settingsBytes, userFolder } from '../admission/places.ts';

export const isPostgres = (store: string): boolean => /^postgres(ql)?:\/\//i.test(store);

const WRITE_BITS = 0o222;

/**
 * A release is read-only and has a new path each time, so its state goes by the project's name.
 * The mode is asked, and not the system, since root may write anywhere.
 */
function stateFolder(root: string): string {
  const own = resolve(root, STATE_FOLDER);
  const mode = statSync(root, { throwIfNoEntry: false })?.mode ?? WRITE_BITS;
  if (mode & WRITE_BITS || existsSync(own)) return own;
  return join(userFolder('XDG_STATE_HOME', '.local/state', 'state'), parseProjectName(settingsBytes(root)));
}

export const defaultStore = (root: string): string => join(stateFolder(root), 'store.db');

export const noStore = (where: string): Failure =>
  new Failure(`There is no store ${where}. Name one with \`--store\` or POLY_STORE, or run the program first.`);

/** So that state is not committed by mistake. A folder that cannot be written fails later, where the cure is known. */
function ignoreInGit(root: string, path: string): void {
  const folder = resolve(root, STATE_FOLDER);
  if (!path.startsWith(folder + sep) || existsSync(join(folder, '.gitignore'))) return;
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, '.gitignore'), '*\n');
  } catch {}
}

function refuseUnlessText(name: string, given: unknown): void {
  if (given !== undefined && (typeof given !== 'string' || given === '' || given.includes('\0')))
    throw new UsageError(
      `\`${name}\` must be a path${name === 'store' ? ', a postgres:// URL or a `Pool` of the pg package' : ''}, or be left out.`,
    );
}

/** By its shape, since it comes from the host program's own copy of pg. A `Client` has no `totalCount`. */
function isPool(store: unknown): store is PostgresPool {
  const { connect, totalCount } = Object(store) as Partial<PostgresPool>;
  return typeof connect === 'function' && typeof totalCount === 'number';
}

/** Whole or mistyped. It may hold a password, so it is neither quoted nor taken for the name of a file. */
const LIKE_AN_ADDRESS = [
  /^[a-z][a-z\d+.-]+:|:\/\/|^postgres(ql)?\W?\/\//i,
  /^[^/\\]+:\d+(\/|$)|:[^/\\]*@|^([^/\\]+@)?(localhost|\d+(\.\d+){3})\//i,
  /^:memory:$|^\$|\b(host|password|dbname)=/i,
];

/**
 * A terminal that has lost POLY_STORE would otherwise get the default store, in which nothing has been paid yet.
 * The anchors say where this project's workers have run.
 */
export async function refuseForgottenStore(root: string, anchor?: string): Promise<void> {
  // A worker reports a damaged anchor. Here it is only a clue.
  const anchors = await readAnchors(anchorFolder(root, anchor)).catch(() => []);
  if (anchors.length === 0) return;
  const name = parseProjectName(settingsBytes(root));
  const [latest] = anchors
    .flatMap(({ statement }) => (statement.project === name ? statement : []))
    .sort((a, b) => b.at - a.at);
  const path = defaultStore(root);
  // A file that is there may be the anchor's own, in a folder that has since been moved.
  if (!latest || latest.address === path || (existsSync(path) && !isPostgres(latest.address))) return;
  throw new Failure(
    `No store is named, and this project last ran on ${latest.address}. Name that one with \`--store\` or POLY_STORE, or in \`load\` with \`store\`. To use a separate one here, name ${shellWord(path)}.`,
  );
}

interface DatabaseOptions {
  readonly mustExist?: boolean;
  readonly schema?: string;
  readonly anchor?: string;
}

export async function openDatabase(
  root: string,
  store?: string | PostgresPool,
  { mustExist = false, schema, anchor }: DatabaseOptions = {},
): Promise<Database> {
  if (isPool(store)) return (await import('@poly-lang/io/postgres')).borrowPostgres(store, schema);
  refuseUnlessText('store', store);
  if (store !== undefined && isPostgres(store))
    return (await import('@poly-lang/io/postgres')).openPostgres(store, schema);
  if (schema !== undefined)
    throw new UsageError(
      'Only PostgreSQL has schemas. Give `store` a postgres:// URL or a pool, or leave `schema` out.',
    );
  if (store === undefined) await refuseForgottenStore(root, anchor);
  else if (LIKE_AN_ADDRESS.some((pattern) => pattern.test(store)))
    throw new UsageError('A store is a postgres:// URL or the path of an SQLite file, and this is neither.');
  const path = store === undefined ? defaultStore(root) : resolve(store);
  if (mustExist && !existsSync(path)) throw noStore(`at ${path}`);
  ignoreInGit(root, path);
  return openSqlite(await loadEngine('sqlite'), path);
}

/** The path of a file that is about to be written beside the default store. */
export function claimStateFile(root: string, name: string): string {
  const path = join(stateFolder(root), name);
  ignoreInGit(root, path);
  return path;
}

export function anchorFolder(root: string, anchor?: string): string {
  refuseUnlessText('anchor', anchor);
  return anchor === undefined ? join(stateFolder(root), 'anchor') : resolve(anchor);
}

/** As `anchorFolder`, for a worker that is about to write there. */
export function claimAnchorFolder(root: string, anchor?: string): string {
  const folder = anchorFolder(root, anchor);
  ignoreInGit(root, folder);
  return folder;
}
