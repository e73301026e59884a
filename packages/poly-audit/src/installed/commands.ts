// Each entry of a .bin must run the file that a package declares under that name.
import { type Fields, isFields } from '@poly-lang/pins/files';
import { groupBy } from '../collections.ts';
import type { Finding, Tally } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { nameOfBytes } from '../locks/hashes.ts';
import type { Disk } from '../project/disk.ts';
import { orNothing, textEntries, textOrNone } from '../project/documents.ts';
import { andAbove, below, nameOf, parentOf, resolveIn } from '../project/paths.ts';
import { importedName, type Survey } from './survey.ts';

const SHIM_BYTES_MAX = 1024 * 1024;
const SHIM = 'it is a shim that the package manager generates; only its target was checked';

/** The commands that a package.json declares, each with its file. `filesIn` lists a folder of the package. */
export function binsOf(
  manifest: Fields,
  filesIn: (folder: string) => readonly string[],
): [command: string, file: string][] {
  const { bin, name, directories } = manifest;
  const folder = !bin && isFields(directories) ? textOrNone(directories.bin) : undefined;
  const inside = (file: string): string => resolveIn('/', file.replace(/^\/+/, '')).slice(1);
  const listed = folder === undefined ? (Array.isArray(bin) ? bin.map(String) : undefined) : filesIn(inside(folder));
  const pairs =
    listed?.map((file) => [file, file]) ?? (typeof bin === 'string' ? [[String(name), bin]] : textEntries(bin));
  return pairs.map(([command, file]) => [command.replace(/^.*[/\\:]/s, ''), inside(file)]);
}

/** The paths that a shim hands its arguments to, from its own folder. Undefined stands for a line of another shape. */
function shimTargets(text: string): (string | undefined)[] {
  const launches = text
    .split('\n')
    .filter(
      (line) =>
        /"\$@"|%\*|\$args\b|^\s*exec /.test(line) && !/^\s*(#|run_helper\(|if \[ -x "\/usr\/bin\/\$1" )/.test(line),
    );
  return launches.map((line) => {
    const plain = line
      .replace(/\$basedir(_\w+)?|%~dp0|%dp0%/g, '\0')
      .replace(/["']/g, '')
      .replaceAll('\\', '/')
      .trim();
    const [, before, target] = /^(.*)\0\/+(.*?)\s+(?:\$@|%\*|\$args)$/.exec(plain) ?? [];
    // Before the target stand only the interpreter and its options.
    return process.platform === 'win32' || /^(exec\s+)?((\0?\/)?[\w./-]+\s+([\w=-]+\s+)*)?$/.test(before ?? ';')
      ? target
      : undefined;
  });
}

/** `owners` are the folders whose commands may be linked. `isReported` is true of one that already has a finding. */
export function checkCommands(
  disk: Disk,
  { lock }: Lockfile,
  found: Survey,
  owners: Iterable<string>,
  isReported: (path: string) => boolean,
  tally: Tally,
): void {
  const declared = [...owners].flatMap((owner) => {
    const filesIn = (folder: string): string[] => {
      const place = disk.locate(below(owner, folder));
      const entries = place.kind === 'folder' ? (orNothing(() => disk.list(place.path)) ?? []) : [];
      return entries.flatMap((entry) =>
        entry.isDirectory() ? filesIn(below(folder, entry.name)) : [below(folder, entry.name)],
      );
    };
    return binsOf(found.manifestAt(owner), filesIn).map(([command, file]) => ({
      command,
      owner,
      file: below(owner, file),
    }));
  });
  const byCommand = groupBy(declared, ({ command }) => command);
  const hasShims = lock.manager === 'pnpm' || process.platform === 'win32';
  const linkedOutside = lock.packages.flatMap(({ source }) =>
    source.kind === 'link' && disk.locate(source.path).kind === 'outside' ? [source.path] : [],
  );

  for (const [path, isLink] of found.commands) {
    const bin = parentOf(path);
    const content = orNothing(() => (isLink ? disk.linkTarget(path) : disk.read(path, SHIM_BYTES_MAX)));
    const report = (message: string, about: Partial<Finding> = {}): void => {
      tally.findings.push({
        code: 'bin-target',
        path,
        hash: content === undefined ? undefined : nameOfBytes(content),
        message,
        ...about,
      });
    };
    const written = isLink ? [content?.toString()] : hasShims ? shimTargets(content?.toString() ?? '') : [];
    if (written.length === 0 || written.includes(undefined)) {
      report(
        hasShims
          ? 'is neither a link nor a shim that runs a declared command'
          : 'is not a link, as the package manager makes it',
      );
      continue;
    }
    const targets = [...new Set(written)].map((target = '') =>
      below(disk.follow(bin, target.replace(/[^/]*$/, '')).path, nameOf(target)),
    );
    const candidates = byCommand.get(isLink ? nameOf(path) : nameOf(path).replace(/\.(cmd|ps1)$/i, '')) ?? [];
    // Another version of the package declares the same command. Yarn classic links such a one itself.
    const isShadowed = (owner: string): boolean => {
      const beside = disk.locate(below(parentOf(bin), String(found.manifestAt(owner).name))).path;
      const other = candidates.some((each) => each.owner === beside) ? found.manifestAt(beside) : undefined;
      if (lock.manager === 'yarn-classic' || !other || other.version === found.manifestAt(owner).version) return false;
      const isBeside = (folder: string): boolean => folder === below(parentOf(bin), importedName(folder));
      return !isBeside(owner) && ![...found.links].some((link) => isBeside(link) && disk.locate(link).path === owner);
    };
    const wrong = targets.find(
      (target) =>
        !candidates.some(
          ({ file, owner }) => file === target && (owner === parentOf(parentOf(bin)) || !isShadowed(owner)),
        ) && !andAbove(target).some((folder) => isReported(folder) || linkedOutside.includes(folder)),
    );
    if (wrong === undefined) {
      if (!isLink) tally.unverified.push({ path, reason: SHIM });
      continue;
    }
    const right = candidates.find(({ file }) => file !== wrong);
    const { name, version } = right ? found.manifestAt(right.owner) : { name: undefined, version: undefined };
    report(`runs ${wrong}, ${right ? `not ${right.file}` : 'and no package declares this command'}`, {
      package: textOrNone(name),
      version: textOrNone(version),
    });
  }
}
