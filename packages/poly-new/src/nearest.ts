// Ranks the seeds by the words that they share with a description. A word counts for less, the more seeds use it.
import type { Seed } from './seeds.ts';

const EMPTY_WORDS = new Set(
  `about after all also always and any anything are before been but can cannot does each even every for from goes good has have
  into its may more most must never new not now one only other out over same should start than that the their them then there they
  this three time twice two until what when which while who will with without`.split(/\s+/),
);

/** Crude, and enough to make one word of approve, approved and approvals. */
function stemOf(word: string): string {
  const stem = word.replace(/s$/, '').replace(/(?<=\p{L}{3})(ation|ment|ing|ion|al|ed|er|ly|e)$/u, '');
  return stem.replace(/(.)\1$/u, '$1').slice(0, 6);
}

function stemsIn(text: string): Set<string> {
  const words =
    text
      .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
      .toLowerCase()
      .match(/\p{L}{3,}/gu) ?? [];
  return new Set(words.filter((word) => !EMPTY_WORDS.has(word)).map(stemOf));
}

/** A README's second paragraph says what the seed does, and its last what else it is a good start for. */
function weightsOf({ name, summary, readme, program }: Seed): Map<string, number> {
  const paragraphs = readme.trim().split(/\r?\n\r?\n/);
  const parts = [
    [1, `${paragraphs[1]} ${summary} ${program.match(/(?<=^\s*(?:action|effect) )\w+/gm)}`],
    [2, paragraphs.at(-1) ?? ''],
    // The words of a name share its weight, so that `refund` is nearer to a refund than `prorated-refund` is.
    [5 / name.split('-').length, name],
  ] as const;
  return new Map(parts.flatMap(([weight, text]) => [...stemsIn(text)].map((stem) => [stem, weight] as const)));
}

/** Nearest first. The score of a seed that shares no word is 0. */
export function rankSeeds(description: string, seeds: readonly Seed[]): { seed: Seed; score: number }[] {
  const weights = seeds.map(weightsOf);
  const stems = [...stemsIn(description)];
  const users = (stem: string): number => weights.filter((each) => each.has(stem)).length || 1;
  const scoreOf = (at: number): number =>
    stems.reduce((sum, stem) => sum + (weights[at].get(stem) ?? 0) / users(stem), 0);
  return seeds.map((seed, at) => ({ seed, score: scoreOf(at) })).sort((a, b) => b.score - a.score);
}
