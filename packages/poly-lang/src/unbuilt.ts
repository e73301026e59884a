import type { Problem, Span } from '@poly-lang/core';

/** Words of the `.poly` format whose constructs are not built. They stay usable as ordinary names. */
export const UNBUILT_WORDS: ReadonlySet<string> = new Set([
  ...['spawn', 'signal', 'compose', 'adjudicate', 'channel', 'source', 'route', 'workflow', 'fifo', 'instances'],
  ...['Items', 'cites', 'one', 'var', 'recalled', 'lineage'],
]);

export function unbuilt(word: string, span: Span): Problem {
  const construct = word === 'compose' ? 'compose invariant' : word;
  return {
    code: 'PL0901',
    span,
    subject: construct,
    message: `\`${construct}\` belongs to the Poly format but is not built yet`,
    hint: 'take the construct out to check the rest.',
  };
}
