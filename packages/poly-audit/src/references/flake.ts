import { Failure } from '@poly-lang/core';
import { fieldsAt, fieldsOrNone } from '@poly-lang/pins/files';
import { hashesIn } from '../locks/hashes.ts';
import { isCommit } from '../locks/source.ts';
import { jsonFields, lineAt, textEntries } from '../project/documents.ts';
import type { Reference } from './reference.ts';

const NEED_A_COMMIT = /^(git|github|gitlab|sourcehut|mercurial|indirect)$/;

type Input = Partial<Record<string, string>>;

const inputOf = (value: unknown): Input => Object.fromEntries(textEntries(value));

/** An indirect input, and an address that redirects, may be locked to anything. */
function unmetIn(original: Input, locked: Input): string | undefined {
  const { type = '', owner, repo, url, rev } = original;
  const differs = (key: string): boolean =>
    original[key] !== undefined && original[key].toLowerCase() !== locked[key]?.toLowerCase();
  if (rev !== undefined && locked.rev !== undefined && differs('rev')) return `the commit ${rev}`;
  if (type === 'indirect' || !NEED_A_COMMIT.test(type)) return undefined;
  if (owner === undefined) return differs('url') ? url : undefined;
  return type === locked.type && ['owner', 'repo'].some(differs) ? `${owner}/${repo}` : undefined;
}

export function readFlakeLock(text: string): Reference[] {
  const { version, nodes, root } = jsonFields(text);
  if (version !== 5 && version !== 6 && version !== 7) {
    throw new Failure(`it has the unknown lockfile version ${JSON.stringify(version)}; Poly reads Nix's 5, 6 and 7`);
  }
  const all = fieldsAt(nodes, '`nodes`');
  const needed = Object.values(all).flatMap((node) => textEntries(fieldsOrNone(node).inputs).map(([, key]) => key));
  const absent = [String(root), ...needed].find((key) => !Object.hasOwn(all, key));
  if (absent !== undefined) throw new Failure(`it is cut short or was edited: it has no node ${absent}`);

  return Object.entries(all).flatMap(([key, node]): Reference[] => {
    const locked = inputOf(fieldsOrNone(node).locked);
    const { type = '', owner, repo, rev = '', ref = '', url, path = '/', narHash } = locked;
    // A path within the flake is pinned with the flake.
    if (key === root || (type === 'path' && !path.startsWith('/'))) return [];
    const [hash] = hashesIn(narHash);
    const isMovable = NEED_A_COMMIT.test(type) && !isCommit(rev);
    const offset = text.indexOf(`${JSON.stringify(key)}: {`);
    return [
      {
        kind: 'flake',
        name: owner && repo ? `${owner}/${repo}` : key,
        version: rev || ref,
        hash,
        url:
          url ??
          (owner && repo
            ? `https://${locked.host ?? (type === 'sourcehut' ? 'git.sr.ht' : `${type}.com`)}/${owner}/${repo}`
            : undefined),
        line: offset < 0 ? undefined : lineAt(text, offset),
        inPlaceOf: unmetIn(inputOf(fieldsOrNone(node).original), locked),
        state: isMovable ? 'branch' : hash ? 'pinned' : 'unhashed',
      },
    ];
  });
}
