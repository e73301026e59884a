// Finds the patch files of a project.
import { byText } from '@poly-lang/core';
import { fieldsOrNone } from '@poly-lang/pins/files';
import type { Finding } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { hexOf, nameOfBytes } from '../locks/hashes.ts';
import { selectedName } from '../locks/manifest.ts';
import type { Pinned } from '../locks/model.ts';
import type { Disk } from '../project/disk.ts';
import { orNothing, textEntries } from '../project/documents.ts';
import { below, resolveIn } from '../project/paths.ts';
import { yamlOrNone } from '../project/yaml.ts';

const BASE32 = 'abcdefghijklmnopqrstuvwxyz234567';

function base32(hex: string): string {
  const bits = BigInt(`0x1${hex}`).toString(2).slice(1);
  return (bits.match(/.{1,5}/g) ?? []).map((five) => BASE32[parseInt(five.padEnd(5, '0'), 2)]).join('');
}

/** pnpm 10 and later write a SHA-256, and earlier ones an MD5. Both ignore carriage returns. */
function hasHash(patch: Buffer, hash: string): boolean {
  const text = patch.toString().replaceAll('\r\n', '\n');
  return hash === (hash.length === 64 ? hexOf('sha256', text) : base32(hexOf('md5', text)));
}

/** The patch whose hash pnpm's lockfile holds for the package, or the finding that there is none. */
export function pinnedPatch(
  disk: Disk,
  { path, folder, manifests, about }: Lockfile,
  pinned: Pinned,
): Buffer | Finding {
  const settings = [fieldsOrNone(manifests.get(folder)?.pnpm), yamlOrNone(disk, below(folder, 'pnpm-workspace.yaml'))];
  const declared = settings
    .flatMap(({ patchedDependencies }) => textEntries(patchedDependencies))
    .flatMap(([selector, file]) => (selectedName(selector) === pinned.name ? [resolveIn(folder, file)] : []));
  const files = (pinned.patch?.path ? [pinned.patch.path] : declared).map((file) => ({
    file,
    bytes: orNothing(() => disk.read(file)),
  }));
  const right = files.find(({ bytes }) => bytes && hasHash(bytes, pinned.patch?.hash ?? ''))?.bytes;
  const [{ file = path, bytes = undefined } = {}] = files;
  const message = bytes
    ? 'does not have the hash that the lockfile pins'
    : 'is a pinned patch that is not there to read';
  return right ?? { code: 'patch-mismatch', path: file, ...about(pinned), hash: bytes && nameOfBytes(bytes), message };
}

/** The files that patch-package applies to a package when a script of the project runs it, in their order. */
export function scriptedPatches(disk: Disk, { manifests }: Lockfile): (pinned: Pinned) => string[] {
  const files = [...manifests].flatMap(([folder, { scripts }]) => {
    const script = textEntries(scripts).find(([, command]) => command.includes('patch-package'))?.[1];
    const place = disk.locate(resolveIn(folder, /--patch-dir[= ]+(\S+)/.exec(script ?? '')?.[1] ?? 'patches'));
    const entries = script && place.kind === 'folder' ? (orNothing(() => disk.list(place.path)) ?? []) : [];
    return entries.map(({ name }) => ({ name: name.replace(/^.*\+\+/, ''), path: below(place.path, name) }));
  });
  return ({ name, version }) => {
    const stem = `${name.replace('/', '+')}+`;
    const own = files.filter(
      (file) => file.name.startsWith(stem) && /^\d+\.\d+\.\d+.*\.patch$/.test(file.name.slice(stem.length)),
    );
    const exact = own.filter((file) => file.name.startsWith(stem + version));
    return (exact.length > 0 ? exact : own).map(({ path }) => path).sort(byText);
  };
}
