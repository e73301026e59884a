// Which URLs an effect may reach, and where an environment sends them. URLs are compared parsed, never as text.
import type { EffectPlan, EnvironmentPlan } from '@poly-lang/core';

export interface Routes {
  readonly targets: EffectPlan['targets'];
  readonly moves: EnvironmentPlan['targets'];
}

const DECODINGS_MAX = 4;

const folderOf = ({ pathname }: URL): string => pathname.replace(/\/$/, '');

/** The parser has resolved plain dot segments. A server may find more, by decoding once or more, or by dropping `;…`. */
function mayClimb(path: string): boolean {
  let decoded = path;
  for (let round = 0; /%[\da-f]{2}/i.test(decoded); round++) {
    if (round === DECODINGS_MAX) return true;
    decoded = decoded.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  }
  return decoded.split(/[/\\]/).some((segment) => /^\.\.($|[^\w-])/.test(segment));
}

/** The rest of its path, if it is under `top`. */
function pathUnder(url: URL, top: URL): string | undefined {
  const folder = folderOf(top);
  const isUnder = url.origin === top.origin && `${url.pathname}/`.startsWith(`${folder}/`);
  return isUnder ? url.pathname.slice(folder.length) : undefined;
}

function isWithin(url: URL, { url: written, exact }: Routes['targets'][number]): boolean {
  const target = new URL(written);
  if (exact) return url.origin === target.origin && url.pathname === target.pathname && url.search === target.search;
  const rest = pathUnder(url, target);
  const valuesIn = ({ searchParams }: URL, name: string): string => JSON.stringify(searchParams.getAll(name));
  const keepsQuery = [...target.searchParams.keys()].every((name) => valuesIn(url, name) === valuesIn(target, name));
  return rest !== undefined && !mayClimb(rest) && keepsQuery;
}

export const isTarget = ({ targets }: Routes, url: URL): boolean =>
  /^https?:$/.test(url.protocol) && !url.username && !url.password && targets.some((target) => isWithin(url, target));

function moved(url: URL, from: string, to: string): URL[] {
  const rest = pathUnder(url, new URL(from));
  if (rest === undefined) return [];
  const result = new URL(to);
  if (rest !== '') result.pathname = folderOf(result) + rest;
  result.search = url.search;
  return [result];
}

export const isMapped = (moves: Routes['moves'], url: string): boolean =>
  moves.some(({ target }) => pathUnder(new URL(url), new URL(target)) !== undefined);

/** Where a URL of the program is really sent. The longest target that holds it decides. */
export function addressOf({ moves }: Routes, url: URL): URL {
  const depth = (target: string): number => folderOf(new URL(target)).length;
  const longestFirst = moves.toSorted((a, b) => depth(b.target) - depth(a.target));
  return longestFirst.flatMap(({ target, base }) => moved(url, target, base))[0] ?? url;
}

/** The URL of the program that a redirect from `address` names, if it is among the targets. */
export function redirectTarget(routes: Routes, address: URL, location: string | undefined): URL | undefined {
  if (location === undefined || !URL.canParse(location, address.href)) return undefined;
  const named = new URL(location, address);
  if (named.username || named.password) return undefined;
  named.hash = '';
  // Several targets may share one base, so only a URL that leads back to this address will do.
  const movedBack = routes.moves
    .flatMap(({ target, base }) => moved(named, base, target))
    .filter((url) => addressOf(routes, url).href === named.href);
  return [...movedBack, named].find((url) => isTarget(routes, url));
}
