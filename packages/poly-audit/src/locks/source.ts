// Where a package comes from, in the many ways that lockfiles spell it.
import { resolveIn } from '../project/paths.ts';

export type Source =
  | { readonly kind: 'registry'; readonly url?: string }
  | { readonly kind: 'url'; readonly url: string }
  | { readonly kind: 'git'; readonly url: string; readonly ref: string }
  /** A tarball in the project, a folder that is copied, and a folder that is linked. */
  | { readonly kind: 'tarball' | 'copy' | 'link'; readonly path: string }
  /** It comes inside another package's archive. */
  | { readonly kind: 'bundled' };

export const isCommit = (ref: string): boolean => /^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(ref);

const FORGES: Readonly<Record<string, string>> = {
  github: 'github.com',
  gitlab: 'gitlab.com',
  bitbucket: 'bitbucket.org',
  gist: 'gist.github.com',
};

/** With its port. Undefined for an address on this machine's disk, and for what is no address. */
export function hostOf(address: string): string | undefined {
  const plain = address.replace(/^git\+/i, '').replace(/^(ssh:\/\/[^/]*?):(?!\d+\/)([^/@]*\/)/, '$1/$2');
  if (!URL.canParse(plain)) return /^[a-z+]+:\/\/(?:[^/]*@)?([^/@]+)/i.exec(plain)?.[1].toLowerCase();
  return new URL(plain).host.toLowerCase() || undefined;
}

export const addressOf = (source: Source): string | undefined => ('url' in source ? source.url : undefined);

function gitSource(url: string, fragment: string): Source {
  const fields = new URLSearchParams(fragment);
  const ref = fields.get('commit') ?? fields.get('head') ?? fields.get('tag') ?? fragment.replace(/(&|::).*/, '');
  return { kind: 'git', url, ref };
}

/** Undefined where `written` is a version or a range. Paths in it go from `folder`. */
export function sourceOf(written: string, folder: string): Source | undefined {
  const [, address, fragment = ''] = /^([^#]*)(?:#(.*))?$/s.exec(written.trim()) ?? [];
  const [, protocol = '', rest = address] = /^([a-z][a-z0-9+.-]*):(.*)$/is.exec(address) ?? [];
  const scheme = protocol.toLowerCase();
  if (scheme === 'link' || scheme === 'portal') return { kind: 'link', path: resolveIn(folder, rest) };
  if (scheme === 'file' || /^(\.{0,2}\/|\.{1,2}$)/.test(address)) {
    const path = resolveIn(folder, rest.replace(/^\/\/(?=\/)/, ''));
    return { kind: /\.(tgz|tar\.gz|tar)$/i.test(path) ? 'tarball' : 'copy', path };
  }
  if (Object.hasOwn(FORGES, scheme)) return gitSource(`https://${FORGES[scheme]}/${rest}`, fragment);
  if (/^[\w.-]+@[\w.-]+:[^/].*\//.test(address) && !address.includes('@npm:'))
    return gitSource(`ssh://${address.replace(':', '/')}`, fragment);
  if (/^[\w.-]+\/[\w.-]+$/.test(address)) return gitSource(`https://${FORGES.github}/${address}`, fragment);
  if (/^(git|ssh)(\+|$)/.test(scheme)) return gitSource(address, fragment);
  if (!rest.startsWith('//') && !/^https?$/.test(scheme)) return undefined;
  if (/\.git\/?$/.test(address) || /(^|&)(commit|head|tag)=/.test(fragment)) return gitSource(address, fragment);
  const snapshot = /^https?:\/\/codeload\.github\.com\/[^/]+\/[^/]+\/tar\.gz\/(.+)$/.exec(address);
  return snapshot ? { kind: 'git', url: address, ref: snapshot[1] } : { kind: 'url', url: address };
}

/** For an address that a lockfile gives for a package which may or may not be a registry's. */
export function registryOr(source: Source | undefined): Source {
  if (!source) return { kind: 'registry' };
  const isRegistrys = source.kind === 'url' && /\/-\/.+\.tgz($|\?)|\/download\/@/.test(source.url);
  return isRegistrys ? { kind: 'registry', url: source.url } : source;
}
