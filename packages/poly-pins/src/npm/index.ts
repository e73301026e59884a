export { contentFile, packageInAddress, readCacheIndex } from './cache.ts';
export { asNpmignore, withUnixShebang } from './changes.ts';
export { npmSettings, scopedRegistries } from './config.ts';
export { isInstalledPath, lookupPaths } from './lockfile.ts';
export { installScriptsOf, licenseOf, plainVersion } from './manifest.ts';
export { PACKAGE_NAME, type PackageId, specOf, splitSpec, VERSION } from './names.ts';
export { satisfies, wantedBy } from './ranges.ts';
export {
  ENTRIES_MAX,
  isSlowToUnpack,
  type Packed,
  type PackedFile,
  type PackedLink,
  readIfTarballSized,
  UNPACKED_BYTES_MAX,
  unpackWithLinks,
} from './tarball.ts';
