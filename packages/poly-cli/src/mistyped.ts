import { nearest } from '@poly-lang/core';

/** What other tools call the same thing. */
const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ['format', 'fmt'],
  ['test', 'check'],
  ['lint', 'check'],
  ['prove', 'check'],
  ['create', 'new'],
  ['repl', 'try'],
  ['replay', 'try'],
  ['simulate', 'try'],
  ['diagram', 'graph'],
  ['mutate', 'grade'],
  ['sign', 'admit'],
  ['serve', 'run'],
  ['start', 'run'],
  ['status', 'ls'],
  ['dispatch', 'send'],
  ['reject', 'deny'],
  ['migrate', 'upgrade'],
  ['history', 'ledger show'],
  ['log', 'ledger show'],
  ['logs', 'ledger show'],
]);

/** The commands that these words may be a slip for: misspelt, cut short, or lacking their first word. */
export function likelyCommands([first, second = '']: readonly string[], names: readonly string[]): string[] {
  if (/\.poly$/i.test(first)) return [`check ${first}`];
  const choose = (typed: string, among: readonly string[]): string[] => {
    const word = typed.toLowerCase();
    const begun = word.length < 2 ? [] : among.filter((each) => each.startsWith(word));
    return begun.length > 0 ? begun : [nearest(word, among) ?? []].flat();
  };
  const wordsAt = (at: number, among: readonly string[]): string[] => [
    ...new Set(among.flatMap((name) => name.split(' ')[at] ?? [])),
  ];
  const ending = (words: readonly string[], among: readonly string[]): string[] =>
    among.filter((name) => words.includes(name.split(' ')[1]));
  const synonym = SYNONYMS.get(first);
  if (synonym && names.includes(synonym)) return [synonym];
  const headless = ending([first], names);
  if (headless.length > 0) return headless;
  const begun = choose(first, wordsAt(0, names)).flatMap((head) => {
    if (names.includes(head)) return [head];
    const family = names.filter((name) => name.startsWith(`${head} `));
    return head !== first && /^(-|$)/.test(second) ? [head] : ending(choose(second, wordsAt(1, family)), family);
  });
  return begun.length > 0 ? begun : ending(choose(first, wordsAt(1, names)), names);
}
