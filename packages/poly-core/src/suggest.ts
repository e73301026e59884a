/** Edits between two words, where swapping neighbours is one edit. */
function distance(a: readonly string[], b: readonly string[]): number {
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    [older, above] = [above, row];
  }
  return above[b.length];
}

const WORD_LENGTH_MAX = 64;

/** The candidate that `word` is most likely a slip for. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > WORD_LENGTH_MAX) return undefined;
  const letters = [...word.toLowerCase()];
  let best: string | undefined;
  let bestDistance = Math.floor((letters.length + 1) / 3) + 1;
  for (const candidate of candidates) {
    if (candidate === word || Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const edits = distance(letters, [...candidate.toLowerCase()]);
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best;
}

export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const best = nearest(word, candidates);
  return best === undefined ? undefined : `did you mean \`${best}\`?`;
}

/** What to write in place of an unknown name. `otherwise` is for when no name is known. */
export function suggestion(word: string, known: Iterable<string>, otherwise = 'there is none.'): string {
  const names = [...new Set(known)];
  return didYouMean(word, names) ?? (names.length > 0 ? `use one of: ${names.join(', ')}.` : otherwise);
}
