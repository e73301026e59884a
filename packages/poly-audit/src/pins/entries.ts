// What is wrong with a lockfile's entries, whatever is installed.
import { packageInAddress, plainVersion, splitSpec } from '@poly-lang/pins/npm';
import type { Finding } from '../finding.ts';
import type { Lockfile } from '../inventory.ts';
import { isWeak } from '../locks/hashes.ts';
import { labelOf, type Manager, type Pinned } from '../locks/model.ts';
import { addressOf, hostOf, isCommit } from '../locks/source.ts';
import type { Config } from '../policy/config.ts';
import { isDefaultRegistry, type Settings } from '../project/settings.ts';

export type Fault = Pick<Finding, 'code' | 'message' | 'detail' | 'fix'>;

export const isUnencrypted = (address: string): boolean => /^\s*((\w+\+)?(http|ftp)|git):/i.test(address);

const isLoopback = (host: string): boolean => /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])(:\d+)?$/.test(host);

/** A scope with a registry of its own must not come from the public one: that is how dependency confusion looks. */
export function isRegistryFor(name: string, host: string, { registries }: Settings): boolean {
  if (!isDefaultRegistry(host)) return registries.some((each) => each.host === host);
  const own = registries.filter(({ scope }) => scope !== '' && name.startsWith(`${scope}/`));
  return own.length === 0 || own.some((each) => isDefaultRegistry(each.host));
}

function* hashFaults({ source, hashes, conditional }: Pinned, manager: Manager): Generator<Fault> {
  if (source.kind === 'git' && !isCommit(source.ref)) {
    yield {
      code: 'ref-movable',
      detail: source.ref,
      message: `is pinned to ${source.ref || 'the default branch'}, not to a full commit`,
    };
  }
  if (source.kind !== 'registry' && source.kind !== 'url' && source.kind !== 'tarball') return;
  // Yarn Berry writes no hash for a platform's package, and Yarn classic only a SHA-1 for the project's own tarball.
  if (hashes.length === 0 && !conditional) yield { code: 'hash-missing', message: 'has no well-formed hash' };
  if (hashes.length > 0 && isWeak(hashes[0]) && !(source.kind === 'tarball' && manager === 'yarn-classic')) {
    yield { code: 'hash-weak', message: `is pinned only by ${hashes[0].algorithm.toUpperCase()}` };
  }
}

function* addressFaults({ name, source }: Pinned, settings: Settings, config: Config): Generator<Fault> {
  const address = addressOf(source);
  const host = address && hostOf(address);
  if (!host) return;
  const isRegistry = isRegistryFor(name, host, settings);
  if (isUnencrypted(address) && !(isRegistry && isLoopback(host))) {
    yield { code: 'plain-http', detail: host, message: `is fetched from ${host} without encryption` };
  }
  if (!isRegistry && !config.isAllowedHost(host)) {
    const aside = isDefaultRegistry(host) ? ', though its scope has a registry of its own' : '';
    yield { code: 'host-unknown', detail: host, message: `comes from ${host}${aside}` };
  }
}

/** A registry may put any folders before a package's name, and the one before an unscoped name may look like a scope. */
function otherPackageIn(url: string, { name, version }: Pinned): string | undefined {
  const path = (URL.canParse(url) ? new URL(url).pathname : url).replace(/%2b/gi, '+');
  const named = packageInAddress(path);
  if (named) {
    const isSame = named.name === name && (version === '' || plainVersion(named.version) === plainVersion(version));
    return isSame ? undefined : labelOf(named);
  }
  const file = path.replace(/^.*(\/|%2f)/i, '');
  const [, folder] = /([^/]+)\/-\/(?:@[^/]+\/)?[^/]+$/.exec(path.replace(/%2f/gi, '/')) ?? [];
  const lastName = name.slice(name.indexOf('/') + 1);
  const isSame = (folder ?? lastName) === lastName && [`${lastName}-${version}.tgz`, `${version}.tgz`].includes(file);
  const namesAPackage = folder !== undefined || /-\d+\.\d+\.\d+.*\.tgz$/.test(file);
  return namesAPackage && !isSame ? `${folder ? `${folder}/-/` : ''}${file}` : undefined;
}

function* resolvedFaults(pinned: Pinned): Generator<Fault> {
  const { source, locator, version } = pinned;
  if (source.kind !== 'registry') return;
  const located = /^npm:([^:]+)/.exec(splitSpec(locator ?? '').version)?.[1];
  const inLocator = located !== undefined && plainVersion(located) !== plainVersion(version) ? locator : undefined;
  const other = inLocator ?? (source.url === undefined ? undefined : otherPackageIn(source.url, pinned));
  if (other !== undefined) yield { code: 'resolved-mismatch', detail: other, message: `is resolved to ${other}` };
}

function* repeatFaults(pinned: Pinned, repeat: Pinned): Generator<Fault> {
  const isOtherVersion = pinned.version !== '' && repeat.version !== '' && pinned.version !== repeat.version;
  const isOtherHash = repeat.hashes.some(
    ({ algorithm, hex }) =>
      pinned.hashes.some((each) => each.algorithm === algorithm) && !pinned.hashes.some((each) => each.hex === hex),
  );
  if (!isOtherVersion && !isOtherHash) return;
  const message = `has another ${isOtherVersion ? 'version' : 'hash'} under \`dependencies\`, which npm 6 reads`;
  yield { code: 'lock-out-of-step', detail: 'dependencies', message };
}

export function checkEntries({ lock, settings, atEntry }: Lockfile, config: Config): Finding[] {
  const repeats = new Map(lock.repeated?.map((each) => [each.key, each]));
  const ofAddress = (pinned: Pinned): Fault[] => [
    ...addressFaults(pinned, settings, config),
    ...resolvedFaults(pinned),
  ];
  return lock.packages.flatMap((pinned) => {
    const faults = [...hashFaults(pinned, lock.manager), ...ofAddress(pinned)];
    if (lock.manager === 'npm' && pinned.source.kind === 'registry' && pinned.version === '' && faults.length === 0)
      faults.push({ code: 'lock-out-of-step', message: 'has no version, so it cannot be held to what is asked for' });
    const repeat = repeats.get(pinned.key);
    if (repeat && faults.length === 0) faults.push(...repeatFaults(pinned, repeat), ...ofAddress(repeat));
    return faults.map((fault) => ({ ...atEntry(pinned), ...fault }));
  });
}
