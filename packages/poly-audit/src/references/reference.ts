import type { Hash } from '../locks/hashes.ts';

/** Something pinned that is no npm package. */
export interface Reference {
  readonly kind: 'action' | 'image' | 'flake';
  readonly name: string;
  /** A commit, tag or branch. Empty where there is none. */
  readonly version: string;
  readonly hash?: Hash;
  readonly url?: string;
  readonly line?: number;
  /** What was asked for, where the pin is of something else. */
  readonly inPlaceOf?: string;
  /** `tag` is one that looks like a release's; `variable` is filled in only when the file is used. */
  readonly state: 'pinned' | 'tag' | 'branch' | 'unhashed' | 'variable';
}

export function imageReference(written: string, line: number | undefined): Reference {
  const [, address, digest = ''] = /^(.*?)(?:@(\w+:\w*))?$/s.exec(written) ?? [];
  const [, name, version = ''] = /^(.*?)(?::([^:/]*))?$/s.exec(address) ?? [];
  const hex = /^(?:sha256:([0-9a-f]{64})|sha512:([0-9a-f]{128}))$/.exec(digest)?.slice(1).find(Boolean);
  const image = { kind: 'image', name, version, line } as const;
  if (hex) return { ...image, hash: { algorithm: hex.length === 64 ? 'sha256' : 'sha512', hex }, state: 'pinned' };
  if (/\$|\{\{/.test(written)) return { ...image, name: written, version: '', state: 'variable' };
  return { ...image, state: version === '' || version === 'latest' ? 'branch' : 'tag' };
}
