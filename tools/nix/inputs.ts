// Brings every pinned input into the store. Bytes come through the user's own npm and micromamba, or from a folder.
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readPinnedTarball } from '../bootstrap/modules.js';
import { copy, remove, withTemporaryFolder } from '../files.ts';
import { attempt, run } from '../programs.ts';
import { downloadToolchain, setModes } from '../toolchain/download.ts';
import { assertTreeIsPinned, TOOLCHAIN_PINS, type Toolchain } from '../toolchain/pin.ts';
import { flakeOutput, pinnedToolchain } from './flake.ts';
import { onDisk, type Store } from './store.ts';

/** Links to the inputs, laid out as an export is. `poly pins verify` looks for the toolchain here. */
const LINKS = '.nix/inputs';
const GC_ROOTS = '.nix/roots';
const TOOLCHAIN = 'poly-toolchain';

interface Tarball {
  readonly name: string;
  readonly version: string;
  readonly integrity: string;
  readonly file: string;
  readonly path: string;
}

/** With their store paths. */
interface Inputs {
  readonly toolchain: string;
  readonly tarballs: readonly Tarball[];
}

/** The flake says what it needs, so that there is one list. */
function readInputs(store: Store): Inputs {
  const { toolchain, tarballs }: Inputs = JSON.parse(run('nix', ['eval', '--json', flakeOutput('inputs')], store));
  return { toolchain, tarballs: [...new Map(tarballs.map((tarball) => [tarball.path, tarball])).values()] };
}

function download(pin: Toolchain, tree: string): void {
  console.error(`Fetching the toolchain: ${pin.packages.length} packages, through micromamba`);
  const { packages } = downloadToolchain(pin, tree);
  for (const [index, { name, version, sha256 }] of pin.packages.entries()) {
    if (packages[index].sha256 === sha256) continue;
    throw new Error(
      `The archive of ${name} ${version} is not what ${TOOLCHAIN_PINS} pins:\n` +
        `  pinned  ${sha256}\n  found   ${packages[index].sha256}`,
    );
  }
}

function addToolchain(store: Store, storePath: string, scratch: string, from?: string): void {
  const pin = pinnedToolchain();
  const tree = join(scratch, TOOLCHAIN);
  if (from) {
    assertTreeIsPinned(join(from, TOOLCHAIN), pin);
    copy(join(from, TOOLCHAIN), tree);
    setModes(tree, pin);
  } else {
    download(pin, tree);
    assertTreeIsPinned(tree, pin);
  }
  if (run('nix-store', ['--add-fixed', '--recursive', 'sha256', tree], store).trim() === storePath) return;
  throw new Error(
    `The toolchain's files match ${TOOLCHAIN_PINS}, but its "narHash" is not their hash. Restore that file.`,
  );
}

function pack(tarballs: readonly Tarball[], folder: string): string {
  console.error(`Fetching ${tarballs.length === 1 ? tarballs[0].file : `${tarballs.length} tarballs`}, through npm`);
  const specs = tarballs.map(({ name, version }) => `${name}@${version}`);
  const flags = ['--prefer-offline', '--ignore-scripts', '--loglevel=error', '--pack-destination', folder];
  const { ok, stderr } = attempt('npm', ['pack', ...flags, ...specs]);
  if (ok) return folder;
  throw new Error(`npm could not fetch them:\n${stderr}With no network, use --from FOLDER (docs/nix.md).`);
}

function addTarballs(store: Store, tarballs: readonly Tarball[], scratch: string, from?: string): void {
  const folder = from ? join(from, 'npm') : pack(tarballs, scratch);
  for (const tarball of tarballs) readPinnedTarball({ ...tarball, path: join(folder, tarball.file) });
  run('nix-store', ['--add-fixed', 'sha512', ...tarballs.map(({ file }) => join(folder, file))], store);
}

/** Nix trusts what is already in its store, and would reuse what it once built from a path that has since changed. */
function recheckStore(store: Store, { toolchain, tarballs }: Inputs): void {
  const recheck = (storePath: string, check: (path: string) => void): void => {
    try {
      check(onDisk(store, storePath));
    } catch (error) {
      const nixStore = `nix-store${store.folder ? ` --store '${store.folder}'` : ''}`;
      throw new Error(
        `${(error as Error).message}\nThe store's copy has changed. Delete it, and then run this again:\n` +
          `  rm -rf .nix result* && ${nixStore} --delete $(${nixStore} --query --referrers-closure ${storePath})`,
      );
    }
  };
  recheck(toolchain, (path) => assertTreeIsPinned(path, pinnedToolchain()));
  for (const tarball of tarballs) recheck(tarball.path, (path) => readPinnedTarball({ ...tarball, path }));
}

function keep(store: Store, { toolchain, tarballs }: Inputs): void {
  for (const folder of [LINKS, GC_ROOTS]) remove(folder);
  mkdirSync(join(LINKS, 'npm'), { recursive: true });
  const paths = [toolchain, ...tarballs.map(({ path }) => path)];
  run('nix-store', ['--add-root', join(GC_ROOTS, 'input'), '--indirect', '--realise', ...paths], store);
  symlinkSync(onDisk(store, toolchain), join(LINKS, TOOLCHAIN));
  for (const { path, file } of tarballs) symlinkSync(onDisk(store, path), join(LINKS, 'npm', file));
}

/** Fetches what the store lacks, checks every input against its pin, and keeps them all from the garbage collector. */
export function fetchInputs(store: Store, from?: string): void {
  if (from && !existsSync(join(from, TOOLCHAIN))) {
    throw new Error(`${from} holds no exported inputs. Make them with: npm run nix -- --export FOLDER`);
  }
  const inputs = readInputs(store);
  const paths = [inputs.toolchain, ...inputs.tarballs.map(({ path }) => path)];
  const absent = run('nix-store', ['--check-validity', '--print-invalid', ...paths], store).split('\n');
  const tarballs = inputs.tarballs.filter(({ path }) => absent.includes(path));
  withTemporaryFolder((scratch) => {
    if (absent.includes(inputs.toolchain)) addToolchain(store, inputs.toolchain, scratch, from);
    if (tarballs.length > 0) addTarballs(store, tarballs, scratch, from);
  });
  recheckStore(store, inputs);
  keep(store, inputs);
  console.error(`The toolchain and ${inputs.tarballs.length} tarballs match their pins.`);
}

export function assertCanExportTo(folder: string): void {
  const others = existsSync(folder) ? readdirSync(folder).filter((name) => name !== TOOLCHAIN && name !== 'npm') : [];
  const isEarlierExport = !existsSync(join(folder, 'npm')) || existsSync(join(folder, TOOLCHAIN));
  if (others.length > 0 || !isEarlierExport)
    throw new Error(`${folder} holds other files. Export to a new or empty folder.`);
}

/** Copies what `fetchInputs` brought, over an earlier export. */
export function exportInputs(folder: string): void {
  for (const name of [TOOLCHAIN, 'npm']) remove(join(folder, name));
  copy(LINKS, folder);
}
