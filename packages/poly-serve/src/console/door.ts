// Who may read the console. There is no cookie: a browser would send one to every port of the host, and so to any local
// user's server. A link's code is exchanged, once, for a pass that the page keeps for its own origin and sends in a header.
import { randomBytes } from 'node:crypto';
import type { HttpRequest } from '@poly-lang/core';
import { sha256 } from '@poly-lang/trust';
import { Refused } from '../refused.ts';
import { headerOf } from '../request.ts';

const PASSES_MAX = 100;
const UNUSED_MS_MAX = 12 * 3_600_000;

export interface Door {
  /** Makes the code that the next person enters with, and voids the one before. */
  invite(): string;
  /** Gives a pass. A code works once, since a link that was opened stays in histories and in lists of processes. */
  enter(request: HttpRequest): string;
  refuseWithoutPass(request: HttpRequest): void;
}

export const isLoopbackName = (hostname: string): boolean =>
  /^(?:localhost|\[::1\]|\[::ffff:7f[\da-f:]+\]|127(?:\.\d{1,3}){3})$/.test(hostname);

/** Another site can point a name of its own at this server, but it cannot choose the Host that a browser then sends. */
export function refuseStrangeHost(request: HttpRequest, publicUrl: URL | undefined): void {
  const address = `http://${headerOf(request, 'Host') ?? ''}`;
  const hostname = URL.canParse(address) ? new URL(address).hostname : '';
  if (isLoopbackName(hostname) || hostname === publicUrl?.hostname) return;
  throw new Refused('forbidden', 'The console does not answer to this name. Give its address to `--console-url`.');
}

const newSecret = (): string => randomBytes(32).toString('base64url');

/** Secrets are compared by their digests, so the time that it takes tells nothing of them. */
function presented(request: HttpRequest): string {
  if ((headerOf(request, 'Sec-Fetch-Site') ?? 'same-origin') !== 'same-origin')
    throw new Refused('forbidden', "Only the console's own page may ask for this.");
  return sha256(headerOf(request, 'Poly-Console') ?? '');
}

export function createDoor(now: () => number = Date.now): Door {
  let code: string | undefined;
  /** When each was last used, the longest ago first. */
  const passes = new Map<string, number>();
  return {
    invite() {
      const secret = newSecret();
      code = sha256(secret);
      return secret;
    },
    enter(request) {
      if (presented(request) !== code)
        throw new Refused('unauthenticated', 'This link has been used, or is from an earlier run.');
      code = undefined;
      const pass = newSecret();
      passes.set(sha256(pass), now());
      if (passes.size > PASSES_MAX) passes.delete([...passes.keys()][0]);
      return pass;
    },
    refuseWithoutPass(request) {
      const pass = presented(request);
      const usedAt = passes.get(pass);
      passes.delete(pass);
      if (usedAt === undefined || now() - usedAt > UNUSED_MS_MAX)
        throw new Refused('unauthenticated', 'This browser has not been let in, or the server has restarted.');
      passes.set(pass, now());
    },
  };
}
