// A worker's part in holds: it places one at a 401, lifts it when its own secret is another, and tells of each change.
import { scryptSync } from 'node:crypto';
import type { Perform, SentSecrets } from '../effects/attempt.ts';
import type { Context } from '../kernel/context.ts';
import type { Permit } from '../kernel/outbox.ts';
import type { Notice } from '../kernel/results.ts';
import { type Rules, type Unauthorized, writeRules } from '../store/rules.ts';
import type { Clock } from '../store/time.ts';
import type { Work } from '../store/work.ts';
import { turns } from '../turns.ts';
import { holdsIn, liftHolds } from './holds.ts';

const [LOOK_EVERY_MS, MARKS_MAX] = [500, 8];

export interface Sentry {
  /** Before the answer is recorded, so that its intent is not sent again meanwhile. */
  hold(permit: Permit, sent: SentSecrets): Promise<void>;
  look(rules: Rules): Promise<void>;
}

const entryOf = ({ unauthorized }: Rules, kind: string): Unauthorized | undefined =>
  unauthorized?.find((each) => each.kind === kind);

const withEntry = (rules: Rules, entry: Unauthorized): Rules => ({
  ...rules,
  unauthorized: [...(rules.unauthorized ?? []).filter(({ kind }) => kind !== entry.kind), entry],
});

export function createSentry(
  { context, perform, clock }: { readonly context: Context; readonly perform: Perform; readonly clock: Clock },
  notify: (notice: Notice) => void,
): Sentry {
  const { committer, database, programs } = context;
  const marks = new Map<string, string>();
  /** By kind: the mark of the secret that this worker had when it last looked, or was refused. */
  const lastMarks = new Map<string, string>();
  let told = new Map<string, string>();
  let lookedAt = Number.NEGATIVE_INFINITY;
  const inTurn = turns();

  /** It is stored, so it is salted and slow: a copy of the store is no quick way to test guesses at a secret. */
  function markOf({ id }: Rules, digest: string): string {
    if (marks.size > MARKS_MAX ** 2) marks.clear();
    const mark = marks.get(digest) ?? scryptSync(digest, id, 8).toString('hex');
    marks.set(digest, mark);
    return mark;
  }

  async function place({ intent: { kind }, machine }: Permit, { credentials, digest }: SentSecrets): Promise<void> {
    const { rules } = await context.look(async (work) => work);
    const mark = markOf(rules, digest);
    const present = entryOf(rules, kind);
    if (present?.since != null && present.marks.includes(mark)) return;
    lastMarks.set(kind, mark);
    function run(work: Work): Promise<number> {
      const { since = null, marks: earlier = [] } = entryOf(work.rules, kind) ?? {};
      const refused = [...earlier.filter((each) => each !== mark), mark].slice(-MARKS_MAX);
      const entry = { kind, build: machine.build.digest, credentials, marks: refused, since: since ?? work.now };
      return writeRules(work, withEntry(work.rules, entry));
    }
    await committer.alone('exclusive', { name: 'record', instances: [], run });
  }

  async function liftIfChanged(
    rules: Rules,
    { kind, build, credentials, marks: refused }: Unauthorized,
  ): Promise<void> {
    const digest = perform.digestSecrets?.((await programs.get(database.reader, build)).build.manifest, credentials);
    if (digest === undefined) return;
    const mark = markOf(rules, digest);
    const isSame = (lastMarks.get(kind) ?? mark) === mark;
    lastMarks.set(kind, mark);
    if (isSame && refused.includes(mark)) return;
    async function run(work: Work): Promise<void> {
      const entry = entryOf(work.rules, kind);
      if (entry) await liftHolds(work, withEntry(work.rules, { ...entry, since: null }));
    }
    await committer.alone('exclusive', { name: 'record', instances: [], run });
  }

  function tell(rules: Rules): void {
    const holds = holdsIn(rules);
    const now = new Map(holds.map(({ message, kind, cause }) => [message, `${kind ?? 'every kind'} (${cause})`]));
    for (const { cause, message } of holds)
      if (!told.has(message)) notify({ level: cause === 'paused' ? 'warn' : 'error', code: cause, message });
    for (const [message, what] of told)
      if (!now.has(message)) notify({ level: 'warn', code: 'resumed', message: `The hold on ${what} is lifted.` });
    told = now;
  }

  return {
    // So that of many refusals at once only the first stops the store.
    hold: (permit, sent) => inTurn(() => place(permit, sent)),
    async look(rules) {
      if (!rules.paused && !rules.unauthorized && told.size === 0) return;
      tell(rules);
      if (clock.elapsed() - lookedAt < LOOK_EVERY_MS) return;
      lookedAt = clock.elapsed();
      for (const entry of rules.unauthorized ?? []) if (entry.since !== null) await liftIfChanged(rules, entry);
    },
  };
}
