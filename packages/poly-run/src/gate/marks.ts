// A model may repeat anything that it has read, so what a decision stores is as private and as old as all its inputs.
import { contentsIn } from '../effects/contents.ts';
import type { IntentInHand } from '../kernel/in-hand.ts';
import type { BodyRow } from '../store/rows.ts';

type Marks = NonNullable<BodyRow['inherits']>;

export const isDecision = ({ kind }: { readonly kind: string }): boolean => kind.startsWith('decision.');

const strictest = (all: readonly Marks[]): Marks => ({
  classes: [...new Set(all.flatMap(({ classes }) => classes))],
  owners: [...new Set(all.flatMap(({ owners }) => owners))],
  since: Math.min(...all.map(({ since }) => since)),
});

/** A body's own marks, and those that it inherits. */
export function marksOf({ audience, owner, createdAt, inherits, acquired }: BodyRow): Marks {
  const own = { classes: [audience ?? []].flat(), owners: [owner ?? []].flat(), since: createdAt };
  return inherits || acquired ? strictest([own, inherits ?? own, acquired ?? own]) : own;
}

/** Undefined for a plain effect, and for a decision that is given no body. */
export async function inheritance(
  read: (id: string) => Promise<BodyRow | undefined>,
  { effect, intent }: Pick<IntentInHand, 'effect' | 'intent'>,
): Promise<Marks | undefined> {
  if (!isDecision(effect)) return undefined;
  const inputs: Marks[] = [];
  for (const id of new Set(contentsIn(effect.params, intent.data))) {
    const row = await read(id);
    if (!row) throw new Error(`the store has lost the body ${id}`);
    inputs.push(marksOf(row));
  }
  return inputs.length > 0 ? strictest(inputs) : undefined;
}

/**
 * An answer that was stored with `rt.put` or over HTTP inherits too. A body from before the decision was asked holds
 * nothing that the model read in it, and may be shared, so it stays as it is.
 */
export async function markAnswer(inHand: IntentInHand, answered: readonly string[]): Promise<void> {
  const { work, effect, intent } = inHand;
  const given = contentsIn(effect.params, intent.data);
  for (const id of new Set(answered)) {
    const row = given.includes(id) ? undefined : await work.get('bodies', id);
    if (!row || row.inherits || row.createdAt < (intent.firstAttemptAt ?? 0)) continue;
    const marks = await inheritance((input) => work.get('bodies', input), inHand);
    if (marks) work.put('bodies', { ...row, acquired: strictest([marks, row.acquired ?? marks]) });
  }
}
