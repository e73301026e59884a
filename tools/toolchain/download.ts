// Files come from micromamba's package cache. A linked environment would not do: linking rewrites paths inside binaries.
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { copy, dirHash, filesUnder, readJson, sha256, withTemporaryFolder } from '../files.ts';
import { attempt, run } from '../programs.ts';
import { type PackageChoice, type PackagePin, runsAsProgram, type Toolchain, type ToolchainChoice } from './pin.ts';

interface CondaRecord {
  readonly name: string;
  readonly version: string;
  readonly build: string;
  readonly license: string;
  readonly fn: string;
}

const RECORD = '/info/repodata_record.json';

const specOf = ({ name, version, build }: PackageChoice): string => `${name}==${version}${build ? `=${build}` : ''}`;

/** Returns each unpacked package's folder and record. */
function downloadPackages({ channel, platform, packages }: ToolchainChoice, scratch: string) {
  const cache = join(scratch, 'cache');
  const where = ['--root-prefix', join(scratch, 'root'), '--prefix', join(scratch, 'unused')];
  const from = ['--override-channels', '--channel', channel, '--platform', platform];
  const { ok, stdout, stderr } = attempt(
    'micromamba',
    ['create', '--yes', '--no-deps', '--download-only', ...where, ...from, ...packages.map(specOf)],
    // The toolchain brings its own glibc, so the host's must not decide what the solver accepts.
    { env: { CONDA_PKGS_DIRS: cache, CONDA_OVERRIDE_GLIBC: '2.99' } },
  );
  if (!ok) {
    throw new Error(
      `micromamba could not download the toolchain from ${channel}:\n${(stderr || stdout).trimEnd()}\n` +
        'Check the versions, and the network or mirror. With no network, use --from FOLDER (docs/nix.md).',
    );
  }
  return filesUnder(cache)
    .filter((path) => path.endsWith(RECORD))
    .map((path) => ({
      folder: join(cache, path.slice(0, -RECORD.length)),
      record: readJson<CondaRecord>(join(cache, path)),
    }));
}

function findIn(folder: string, pattern: string): string {
  const parent = join(folder, dirname(pattern));
  const names = existsSync(parent) ? readdirSync(parent) : [];
  const wanted = basename(pattern);
  const name = names.find((candidate) => candidate === wanted || candidate.replace(/\d+$/, '{n}') === wanted);
  if (name) return join(parent, name);
  throw new Error(`${basename(folder)} has no ${pattern}. Correct its "take" in pins/toolchain.json.`);
}

function takeFiles({ take }: PackageChoice, folder: string, tree: string): Pick<PackagePin, 'files' | 'folders'> {
  const files: Record<string, string> = {};
  const folders: Record<string, string> = {};
  for (const [destination, patterns] of Object.entries(take)) {
    for (const source of patterns.map((pattern) => findIn(folder, pattern))) {
      const path = `${destination}/${basename(source)}`;
      copy(source, join(tree, path));
      if (statSync(source).isDirectory()) folders[path] = dirHash(join(tree, path));
      else files[path] = sha256(readFileSync(join(tree, path)));
    }
  }
  return Object.keys(folders).length > 0 ? { files, folders } : { files };
}

export function setModes(tree: string, toolchain: ToolchainChoice): void {
  for (const path of filesUnder(tree)) chmodSync(join(tree, path), runsAsProgram(path, toolchain) ? 0o755 : 0o644);
}

/** Downloads the chosen packages, lays their files out in `tree`, and returns the pin of what came. It judges nothing. */
export function downloadToolchain(choice: ToolchainChoice, tree: string): Toolchain {
  const packages = withTemporaryFolder((scratch) => {
    const downloaded = downloadPackages(choice, scratch);
    return choice.packages.map((chosen): PackagePin => {
      const found = downloaded.find(({ record }) => record.name === chosen.name);
      if (!found) throw new Error(`micromamba did not download ${specOf(chosen)}.`);
      const { name, version, build, license, fn } = found.record;
      const archive = readFileSync(join(dirname(found.folder), fn));
      const { shipped, take } = chosen;
      const taken = takeFiles(chosen, found.folder, tree);
      return { name, version, build, license, sha256: sha256(archive), shipped, take, ...taken };
    });
  });
  setModes(tree, choice);
  const narHash = run('nix', ['--extra-experimental-features', 'nix-command', 'hash', 'path', tree]).trim();
  return { channel: choice.channel, platform: choice.platform, loader: choice.loader, narHash, packages };
}

/** The pin of a choice, for moving a pin: change a `version`, drop its `build`, and pass the toolchain here. */
export const pinToolchain = (choice: ToolchainChoice): Toolchain =>
  withTemporaryFolder((scratch) => downloadToolchain(choice, join(scratch, 'tree')));
