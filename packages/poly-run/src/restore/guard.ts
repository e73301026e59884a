// A restore from backup forgets what was sent. So a worker keeps, outside the store, how far it has seen the store get,
// and sends nothing to one that is behind that until a person has reconciled it.
import type { Context } from '../kernel/context.ts';
import type { Notice } from '../kernel/results.ts';
import { lastRoot, type RootMark } from '../ledger/roots.ts';
import { writeRules } from '../store/committer.ts';
import type { Database } from '../store/database.ts';
import type { Rules } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import type { Anchor, AnchorPlace, KeptAnchor } from './anchor-folder.ts';

export interface Guard {
  /** Whether attempts may be recorded in this transaction. */
  allows(work: Work): Promise<boolean>;
  /** Counts one irreversible attempt in the store, and gives the count. */
  count(work: Work): Promise<number>;
  /** Settles once an anchor with at least this count is on the disk. */
  reach(attempts: number): Promise<void>;
  /** Anchors the store's last root, or puts the store on hold if it has gone back. */
  refresh(): Promise<void>;
  /** As of the last `refresh`. */
  isHeld(): boolean;
  /** Whether it has stopped an attempt since then. */
  isInDoubt(): boolean;
}

/** The anchors of this store: wherever it was moved to, and whatever has taken its place. */
export function anchorsOf(
  anchors: readonly KeptAnchor[],
  rules: Rules,
  { address }: Pick<Database, 'address'>,
): KeptAnchor[] {
  return anchors.filter(
    ({ statement }) =>
      statement.project === rules.project && (statement.store === rules.id || statement.address === address),
  );
}

/** How the store is behind the anchor, if it is. */
export async function howBehind(work: Work, anchor: Anchor): Promise<string | undefined> {
  const { rules, session } = work;
  if (rules.reconciled.includes(anchor.epoch)) return undefined;
  const seen = `a worker saw at ${new Date(anchor.at).toISOString()}`;
  if (anchor.store !== rules.id) return `it is not the store that ${seen}`;
  if (anchor.epoch !== rules.epoch) return `it lacks a reconciliation that ${seen}`;
  const lost = anchor.attempts - Math.max(1, (await work.get('workers', anchor.worker))?.attempts ?? 0);
  if (lost > 0) return `it lacks at least ${lost} of the irreversible attempts that ${seen}`;
  if (!(await work.get('workers', anchor.worker))) return `it is older than the store that ${seen}`;
  if (!anchor.root) return undefined;
  const [root] = await session.all<RootMark>('SELECT hash FROM poly_roots WHERE number = $1', [anchor.root.number]);
  return root?.hash === anchor.root.hash ? undefined : `it lacks the ledger root ${anchor.root.number} that ${seen}`;
}

export async function lagsBehind(work: Work, anchors: readonly Anchor[]): Promise<Rules['hold']> {
  const found: [reason: string, epoch: string][] = [];
  for (const anchor of anchors) {
    const reason = await howBehind(work, anchor);
    if (reason) found.push([reason, anchor.epoch]);
  }
  const { hold } = work.rules;
  if (found.length === 0) return hold;
  const epochs = [...new Set([...(hold?.epochs ?? []), ...found.map(([, epoch]) => epoch)])];
  return { reason: hold?.reason ?? found[0][0], epochs };
}

export async function startGuard(
  context: Context,
  place: AnchorPlace,
  notify: (notice: Notice) => void,
): Promise<Guard> {
  const { committer, database } = context;
  let [isHeld, isInDoubt] = [false, false];
  let mine: Anchor;
  let [file, kept, keeping]: [string?, Anchor?, Promise<void>?] = [];

  function noteHold(hold: Rules['hold']): void {
    if (hold && !isHeld) {
      const message = `The store is behind its anchor, as after a restore: ${hold.reason}. Nothing is sent until a person runs \`poly reconcile\`.`;
      notify({ level: 'error', code: 'held', message });
    }
    isHeld = hold !== null;
  }

  async function keep(): Promise<void> {
    const [anchor, older] = [mine, file];
    file = await place.write(anchor);
    kept = anchor;
    if (older) await place.remove(older);
  }

  /** Attempts that were committed together share one write. */
  async function keepUntil(isEnough: () => boolean): Promise<void> {
    while (!isEnough()) {
      keeping ??= keep().finally(() => {
        keeping = undefined;
      });
      await keeping;
    }
  }

  /** The new count is committed after all that the anchors saw, so an anchor of it stands for them too. */
  async function enrol(others: readonly KeptAnchor[]): Promise<void> {
    const worker = context.randomId();
    async function run(work: Work): Promise<{ anchor: Anchor; hold: Rules['hold']; passed: KeptAnchor[] }> {
      const { project, id, epoch } = work.rules;
      const anchors = anchorsOf(others, work.rules, database);
      const hold = await lagsBehind(
        work,
        anchors.map(({ statement }) => statement),
      );
      if (hold) await writeRules(work, { ...work.rules, hold });
      work.put('workers', { id: worker, attempts: 1 });
      const root = await lastRoot(work.session);
      const anchor = {
        format: 1,
        project,
        store: id,
        address: database.address,
        epoch,
        worker,
        attempts: 1,
        root,
        at: work.now,
      } as const;
      return { anchor, hold, passed: hold ? [] : anchors };
    }
    const { anchor, hold, passed } = await committer.alone('exclusive', { name: 'anchor', instances: [], run });
    mine = anchor;
    noteHold(hold);
    await keepUntil(() => kept?.worker === worker);
    for (const each of passed) await place.remove(each.file);
  }

  async function refresh(): Promise<void> {
    const anchor = mine;
    isInDoubt = false;
    const seen = await context.look(async (work) => ({
      work,
      isBehind: (await howBehind(work, anchor)) !== undefined,
      root: await lastRoot(work.session),
    }));
    const { rules, now } = seen.work;
    if (rules.reconciled.includes(anchor.epoch)) return enrol(await place.read());
    if (seen.isBehind && !rules.hold?.epochs.includes(anchor.epoch)) {
      async function run(work: Work): Promise<Rules['hold']> {
        const hold = await lagsBehind(work, [anchor]);
        await writeRules(work, { ...work.rules, hold });
        return hold;
      }
      return noteHold(await committer.alone('exclusive', { name: 'anchor', instances: [], run }));
    }
    noteHold(rules.hold);
    if (!seen.isBehind && seen.root?.number !== mine.root?.number) mine = { ...mine, root: seen.root, at: now };
    const wanted = mine.root;
    await keepUntil(() => (kept?.root?.number ?? 0) >= (wanted?.number ?? 0));
  }

  await enrol(await place.read());
  let refreshed = Promise.resolve();
  const verdicts = new WeakMap<Work, boolean>();
  return {
    async allows(work) {
      const allows =
        verdicts.get(work) ?? (!work.rules.hold && work.rules.epoch === mine.epoch && !(await howBehind(work, mine)));
      verdicts.set(work, allows);
      isInDoubt ||= !allows;
      return allows;
    },
    async count(work) {
      const attempts = ((await work.get('workers', mine.worker))?.attempts ?? 0) + 1;
      work.put('workers', { id: mine.worker, attempts });
      return attempts;
    },
    reach(attempts) {
      if (attempts > mine.attempts) mine = { ...mine, attempts };
      return keepUntil(() => (kept?.attempts ?? 0) >= attempts);
    },
    refresh() {
      // In turn, so that an older look never overwrites a newer.
      refreshed = refreshed.catch(() => {}).then(refresh);
      return refreshed;
    },
    isHeld: () => isHeld,
    isInDoubt: () => isInDoubt,
  };
}
