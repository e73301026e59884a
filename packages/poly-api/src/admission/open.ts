// What running needs of admission. Nothing here loads the checker.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, Failure } from '@poly-lang/core';
import { parseProjectName } from '@poly-lang/project/settings';
import {
  type Certified,
  type Keyrings,
  keyringsAt,
  type OpenBuild,
  openCertified,
  parsePublicKey,
  readCertificate,
  withDevKey,
} from '@poly-lang/trust';
import { cannot, readIfThere } from './disk.ts';
import { devKeyPath, readKeyFile } from './key-files.ts';
import { keyringsPath, readAnchoredLog } from './keyring-file.ts';
import { CERTIFICATE_PATH, notAProject, projectFolder, SETTINGS_PATH, settingsBytes } from './places.ts';

export interface TrustOptions {
  readonly dev?: boolean;
}

export interface Trust {
  readonly project: string;
  readonly openBuild: OpenBuild;
  /** As they are now, for the price of a `stat`. Throws `Failure` while their file is damaged. */
  readonly keyrings: () => Keyrings;
}

export interface OpenProject extends Trust {
  readonly root: string;
  readonly build: Certified;
}

function stampOf(path: string): string {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : '';
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return '';
    throw cannot('read', path, error);
  }
}

export function watchKeyrings(root: string, { dev = false }: TrustOptions): () => Keyrings {
  const [path, devPath] = [keyringsPath(), dev ? devKeyPath(root) : null];
  let last: { readonly stamp: string; readonly keyrings: Keyrings } | undefined;
  return () => {
    const stamp = `${stampOf(path)},${devPath && stampOf(devPath)}`;
    if (last?.stamp === stamp) return last.keyrings;
    const { keyrings } = readAnchoredLog(root, path);
    const devKey = devPath && readKeyFile(devPath);
    last = { stamp, keyrings: devKey ? withDevKey(keyrings, parsePublicKey(devKey.publicKey)) : keyrings };
    return last.keyrings;
  };
}

function trustFor(root: string, project: string, options: TrustOptions): Trust {
  const keyrings = watchKeyrings(root, options);
  const openBuild: OpenBuild = (certificate, read, filedAt) =>
    openCertified(certificate, read, { project, keyrings: keyringsAt(keyrings(), filedAt) });
  return { project, openBuild, keyrings };
}

/** For a command that needs no current build. */
export function openTrust(dir: string, options: TrustOptions = {}): Trust {
  const root = projectFolder(dir);
  return trustFor(root, parseProjectName(settingsBytes(root)), options);
}

export function certificateText(root: string, { dev }: TrustOptions): string {
  const bytes = readIfThere(join(root, CERTIFICATE_PATH));
  if (bytes) return bytes.toString();
  if (!readIfThere(join(root, SETTINGS_PATH))) throw notAProject(root);
  const fix = dev ? '`poly admit --dev`' : '`poly admit`, or `poly admit --dev` to try things out';
  throw new Failure(`There is no poly.cert in ${root}, so the program is not admitted. Run ${fix}.`);
}

/**
 * Reads each bound file once, and keeps the bytes that it hashed. Throws `Failure`. With `forStore`, a key that is
 * revoked since some time passes here: a kernel asks its store when it got the certificate, before it runs any of it.
 */
export function openProject(dir: string, options: TrustOptions & { readonly forStore?: boolean } = {}): OpenProject {
  const root = projectFolder(dir);
  const certificate = certificateText(root, options);
  // The certificate binds poly.json, so the project that it names is the one that poly.json does.
  const trust = trustFor(root, readCertificate(certificate).project, options);
  const filedAt = options.forStore ? Number.NEGATIVE_INFINITY : undefined;
  return { ...trust, root, build: trust.openBuild(certificate, (path) => readIfThere(join(root, path)), filedAt) };
}
