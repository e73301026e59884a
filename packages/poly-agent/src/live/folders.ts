// Notices that programs may have changed on disk. It watches folders and never files, since an editor often saves by
// putting a new file in the place of the old.
import { type FSWatcher, readdirSync, realpathSync, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '@poly-lang/core';
import { ifReadable, isSkipped, projectAbove } from '@poly-lang/project';

/** One save is often several events. */
const QUIET_MS = 30;
/** Where the system refuses to watch a folder. */
const POLL_MS = 1000;

export interface FolderWatch {
  /** Call it before each reading, so that no change falls between the two. All paths are absolute. */
  readonly cover: (paths: readonly string[]) => void;
  readonly close: () => void;
}

/** For each folder, the names in it that matter; or null for all that are programs or may be folders. */
type Interests = Map<string, Set<string> | null>;

function interestsIn(paths: readonly string[]): Interests {
  const interests: Interests = new Map();
  const explored = new Set<string>();
  function wayTo(path: string): void {
    for (let inner = path; inner !== dirname(inner); inner = dirname(inner)) {
      if (!interests.has(dirname(inner))) interests.set(dirname(inner), new Set(['poly.json']));
      interests.get(dirname(inner))?.add(basename(inner));
    }
  }
  const target = (path: string): string[] => ifReadable(() => [realpathSync(path)]);
  function explore(folder: string, isDeep: boolean): void {
    if (explored.has(folder)) return;
    if (isDeep) explored.add(folder);
    for (const entry of ifReadable(() => {
      const entries = readdirSync(folder, { withFileTypes: true });
      interests.set(folder, null);
      return entries.filter(({ name }) => !isSkipped(name));
    })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && isDeep) explore(path, true);
      else if (entry.isSymbolicLink() && /\.poly$/i.test(entry.name)) target(path).forEach(wayTo);
    }
  }
  for (const path of paths) {
    [path, ...target(path)].forEach(wayTo);
    explore(path, true);
    const project = projectAbove(path);
    if (project) explore(project, true);
    else if (!interests.has(path)) explore(dirname(path), false);
  }
  return interests;
}

export function watchFolders(onChange: () => void): FolderWatch {
  let watchers: FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;
  let poll: NodeJS.Timeout | undefined;

  function changed(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      onChange();
    }, QUIET_MS);
  }

  function open(folder: string, names: Set<string> | null): FSWatcher[] {
    const matters = (event: string, name: string | null): boolean =>
      name === null || (names ? names.has(name) : event === 'rename' || /\.poly$/i.test(name));
    try {
      return [watch(folder, (event, name) => matters(event, name) && changed()).on('error', changed)];
    } catch (error) {
      // A folder that is missing is waited for by the one above it.
      if (codeOf(error) !== 'ENOENT') poll ??= setTimeout(changed, POLL_MS);
      return [];
    }
  }

  function cover(paths: readonly string[]): void {
    clearTimeout(poll);
    poll = undefined;
    // All afresh, because a path may now lead to another folder. Twice, for one made while the first were opened.
    const seen = interestsIn(paths);
    const old = watchers;
    watchers = [...seen].flatMap(([folder, names]) => open(folder, names));
    for (const watcher of old) watcher.close();
    if (paths.length > 0 && [...interestsIn(paths).keys()].some((folder) => !seen.has(folder))) changed();
  }

  function close(): void {
    cover([]);
    clearTimeout(timer);
  }
  return { cover, close };
}
