// Node 20 has no stable matcher of globs, and workspaces and exclusions use only these few marks.
const WILDCARDS: Readonly<Record<string, string>> = { '*': '[^/]*', '?': '[^/]', '{': '(?:', '}': ')', ',': '|' };

function segmentSource(segment: string): string {
  const special = /^[^{}]*(\{[^{}]*\}[^{},]*)+$/.test(segment) ? /[*?{},]/ : /[*?]/;
  return segment.replace(/\*+/g, '*').replace(/\W/g, (mark) => (special.test(mark) ? WILDCARDS[mark] : `\\${mark}`));
}

/** Matches whole paths. `*`, `?` and `{a,b}` stay within a name, and `**` is any number of folders. */
export function globMatcher(pattern: string): (path: string) => boolean {
  const segments = pattern
    .split(/[/\\]/)
    .filter((each, at, all) => !/^\.?$/.test(each) && !(each === '**' && all[at - 1] === '**'));
  const source = segments.map((segment) => (segment === '**' ? '(?:[^/]+/)*' : `(?:${segmentSource(segment)})/`));
  const form = new RegExp(`^${source.join('')}$`);
  return (path) => form.test(path === '' ? '' : `${path}/`);
}
