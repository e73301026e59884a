import type { Finding } from '../finding.ts';
import type { ReferenceFile } from '../inventory.ts';
import { integrityOf, isWeak } from '../locks/hashes.ts';
import { hostOf } from '../locks/source.ts';
import type { Config } from '../policy/config.ts';
import type { Reference } from '../references/reference.ts';
import { type Fault, isUnencrypted } from './entries.ts';

/** An official image, which has no owner in its name, is `library`'s. */
function mayUseTags({ kind, name }: Reference, { tagOwners }: Config): boolean {
  const full = `${kind === 'image' && !name.includes('/') ? 'library/' : ''}${name}/`.toLowerCase();
  return tagOwners.some((owner) => full.startsWith(`${owner}/`));
}

function* faultsOf(reference: Reference, config: Config): Generator<Fault> {
  const { kind, state, hash, url, inPlaceOf } = reference;
  const fixed = kind === 'image' ? 'a digest' : 'a full commit';
  if (state === 'variable') yield { code: 'ref-unknown', message: 'depends on a variable with no default' };
  else if (state === 'unhashed')
    yield { code: 'hash-missing', message: 'has no narHash', fix: 'Run `nix flake lock`.' };
  else if (state === 'branch' || (state === 'tag' && !mayUseTags(reference, config))) {
    yield { code: 'ref-movable', message: `is not pinned to ${fixed}` };
  }
  if (inPlaceOf !== undefined) {
    const fix = 'Find the commit that did this, then have Nix lock the input again.';
    yield { code: 'resolved-mismatch', detail: inPlaceOf, message: `is locked where ${inPlaceOf} is asked for`, fix };
  }
  if (hash && isWeak(hash)) yield { code: 'hash-weak', message: `is pinned only by ${hash.algorithm.toUpperCase()}` };
  if (url && isUnencrypted(url)) {
    yield { code: 'plain-http', detail: hostOf(url), message: `is fetched from ${hostOf(url)} without encryption` };
  }
}

export function checkReferences({ path, references }: ReferenceFile, config: Config): Finding[] {
  return references.flatMap((reference) => {
    const { name, version, line, hash } = reference;
    const about = { path, line, package: name, version, hash: hash && integrityOf(hash) };
    return [...faultsOf(reference, config)].map((fault) => ({ ...about, ...fault }));
  });
}
