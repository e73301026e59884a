// What the scripts that fetch and move pins need besides the index.
export { isInstalledPath, LOCKFILE, type Lockfile, pinOfEntry, pinsOf, readLockfile } from '../npm/lockfile.ts';
export { PACKAGE_NAME, type PackageId, type PackagePin, specOf, splitSpec, VERSION } from '../npm/names.ts';
export { contentFiles, openShelf } from '../npm/shelf.ts';
export { unpackLeniently } from '../npm/tarball.ts';
export { tableLines } from '../table.ts';
export { fileChanges } from '../vendor/difference.ts';
export { pinFiles } from '../vendor/provenance.ts';
export { recordPath } from '../vendor/record.ts';
export { fileChangeLines } from '../vendor/text.ts';
export { DEPENDENCY_LISTS } from './lockfile.ts';
export { pinStdlib, STDLIB } from './stdlib.ts';
export { nixSystem } from './toolchain.ts';
