import type { Finding } from '../finding.ts';
import { CONFIG_FILE, type Exception, pathMatcher } from './config.ts';

export interface Excepted {
  readonly left: readonly Finding[];
  readonly excepted: readonly (Finding & Pick<Exception, 'reason' | 'expires'>)[];
  readonly notes: readonly string[];
}

function matcherOf({ code, package: name, version, path, hashes }: Exception): (finding: Finding) => boolean {
  const isAt = path === undefined ? () => true : pathMatcher(path);
  const named =
    hashes && new Set(hashes.map((hash) => (/^[0-9a-f]{64}$/i.test(hash) ? `sha256:${hash.toLowerCase()}` : hash)));
  return (finding) =>
    finding.code === code &&
    (name === undefined || finding.package === name) &&
    (version === undefined || finding.version === version) &&
    (!named || named.has(finding.hash ?? '')) &&
    isAt(finding.path);
}

export function applyExceptions(
  findings: readonly Finding[],
  exceptions: readonly Exception[],
  today: string,
): Excepted {
  const rules = exceptions.map((exception) => ({ exception, covers: matcherOf(exception) }));
  const used = new Set<Exception>();
  const left: Finding[] = [];
  const excepted: Excepted['excepted'][number][] = [];
  for (const finding of findings) {
    const covering = rules.filter(({ covers }) => covers(finding)).map(({ exception }) => exception);
    for (const exception of covering) used.add(exception);
    const live = covering.find(({ expires }) => expires >= today);
    if (live) excepted.push({ ...finding, reason: live.reason, expires: live.expires });
    else if (covering.length === 0) left.push(finding);
    else left.push({ ...finding, message: `${finding.message}; its exception expired on ${covering[0].expires}` });
  }
  const notes = exceptions.flatMap((exception, at) =>
    used.has(exception) ? [] : [`exceptions[${at}] in ${CONFIG_FILE} (${exception.code}) covered nothing.`],
  );
  return { left, excepted, notes };
}
