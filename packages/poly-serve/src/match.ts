import { Refused } from './refused.ts';

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment).normalize();
  } catch {
    throw new Refused('bad-request', 'The path is not percent-encoded UTF-8. Encode each of its parts.');
  }
}

/** What stands for each `{name}` of the template, or undefined for another path. */
export function matchPath(template: string, path: string): Record<string, string> | undefined {
  const [wanted, given] = [template.split('/'), path.split('/')];
  const fits = (part: string, at: number): boolean => (part.startsWith('{') ? given[at] !== '' : part === given[at]);
  if (wanted.length !== given.length || !wanted.every(fits)) return undefined;
  return Object.fromEntries(
    wanted.flatMap((part, at) => (part.startsWith('{') ? [[part.slice(1, -1), decoded(given[at])]] : [])),
  );
}
