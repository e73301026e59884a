// Holds on attempts. They are among the store's rules, which every transaction reads, so all workers obey at once.
import type { Hold } from '../kernel/results.ts';
import { pagesOf } from '../store/read.ts';
import { type Rules, writeRules } from '../store/rules.ts';
import type { Work } from '../store/work.ts';

export const isKindHeld = ({ paused, unauthorized }: Rules, kind: string): boolean =>
  paused?.some((each) => each.kind === null || each.kind === kind) === true ||
  unauthorized?.some((each) => each.kind === kind && each.since !== null) === true;

export function holdsIn({ paused = [], unauthorized = [] }: Rules): Hold[] {
  const byPeople = paused.map(({ kind, by, reason, since }): Hold => {
    const what = kind === null ? 'Every kind is' : `${kind} is`;
    return { kind, cause: 'paused', since, message: `${what} paused by ${by} (${reason}), until \`poly resume\`.` };
  });
  const byTargets = unauthorized.flatMap(({ kind, credentials, since }): Hold[] => {
    const change = credentials.length > 0 ? `the secret of ${credentials.join(' or ')} changes, or ` : '';
    const message = `${kind} is held, since its target answered HTTP 401, until ${change}\`poly resume\`.`;
    return since === null ? [] : [{ kind, cause: 'unauthorized', since, message }];
  });
  return [...byPeople, ...byTargets];
}

/** In an exclusive transaction. What was parked, and is no longer held, is due at once. */
export async function liftHolds(work: Work, rules: Rules): Promise<void> {
  await writeRules(work, rules);
  for await (const page of pagesOf(work.session, 'intents', `due_at IS NOT NULL AND body LIKE '%"isParked":true%'`)) {
    const freed = page.filter(({ isParked, kind }) => isParked && !isKindHeld(rules, kind));
    await work.prefetch(
      'intents',
      freed.map(({ id }) => id),
    );
    for (const intent of freed) work.put('intents', { ...intent, isParked: undefined, dueAt: work.now });
  }
}
