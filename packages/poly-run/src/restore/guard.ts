// A restore from backup forgets what was sent. So a worker keeps, outside the store, how far it has seen the store get,
// and sends nothing to one that is behind that until a person has reconciled it.
import type { Context } from '../kernel/context.ts';
import type { Notice } from '../kernel/results.ts';
import { lastRoot, type RootMark } from '../ledger/roots.ts';
import type { Database } from '../store/database.ts';
import { type Rules, writeRules } from '../store/rules.ts';
import type { Work } from '../store/work.ts';
import { turns } from '../turns.ts';
import type { Anchor, AnchorPlace, KeptAnchor } from './anchor-folder.ts';

export type Count = Pick<Anchor, 'worker' | 'attempts'>;

export interface Guard {
  /** Reads the anchors that other workers keep in the same place. One that has died cannot show a restore itself. */
  survey(): Promise<void>;
  /** Whether attempts may be recorded in this transaction. */
  allows(work: Work): Promise<boolean>;
  /** Counts one irreversible attempt in the store, and gives the count. */
  count(work: Work): Promise<Count>;
  /** Settles once an anchor with at least this count is on the disk. */
  reach(count: Count): Promise<void>;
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
  let peers: readonly Anchor[] = [];
  /** The place shows that this store is behind. If it is only a stale copy, an anchor of it would hold the true one. */
  let isStale = false;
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
    while (!isStale && !isEnough()) {
      keeping ??= keep().finally(() => {
        keeping = undefined;
      });
      await keeping;
    }
  }

  /** The new count is committed after all that the anchors saw, so an anchor of it stands for them too. */
  async function enrol(others: readonly KeptAnchor[]): Promise<void> {
    const worker = context.randomId();
    async function run(
      work: Work,
    ): Promise<{ anchor: Anchor; hold: Rules['hold']; passed: KeptAnchor[]; isBehind: boolean }> {
      const { project, id, epoch } = work.rules;
      const anchors = anchorsOf(others, work.rules, database);
      const hold = await lagsBehind(
        work,
        anchors.map(({ statement }) => statement),
      );
      const isBehind = hold !== work.rules.hold;
      if (isBehind) await writeRules(work, { ...work.rules, hold });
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
      return { anchor, hold, passed: hold ? [] : anchors, isBehind };
    }
    const { anchor, hold, passed, isBehind } = await committer.alone('exclusive', {
      name: 'anchor',
      instances: [],
      run,
    });
    [mine, peers, isStale] = [anchor, [], isBehind];
    noteHold(hold);
    await keepUntil(() => kept?.worker === worker);
    for (const each of passed) await place.remove(each.file);
  }

  async function refresh(): Promise<void> {
    const [anchor, anchors] = [mine, [mine, ...peers]];
    isInDoubt = false;
    const seen = await context.look(async (work) => ({
      work,
      isBehind: (await howBehind(work, anchor)) !== undefined,
      hold: await lagsBehind(work, anchors),
      root: await lastRoot(work.session),
    }));
    const { rules, now } = seen.work;
    // A stale worker has sent nothing, so it may start again when the true store takes the copy's place.
    if (rules.reconciled.includes(anchor.epoch) || (isStale && !rules.hold)) return enrol(await place.read());
    if (seen.hold?.epochs.some((epoch) => !rules.hold?.epochs.includes(epoch))) {
      async function run(work: Work): Promise<Rules['hold']> {
        const hold = await lagsBehind(work, anchors);
        await writeRules(work, { ...work.rules, hold });
        return hold;
      }
      return noteHold(await committer.alone('exclusive', { name: 'anchor', instances: [], run }));
    }
    noteHold(rules.hold);
    if (!seen.isBehind && seen.root?.number !== mine.root?.number) mine = { ...mine, root: seen.root, at: now };
    const wanted = mine.root;
    await keepUntil(() => kept?.worker === anchor.worker && (kept.root?.number ?? 0) >= (wanted?.number ?? 0));
  }

  async function isAbreast(work: Work): Promise<boolean> {
    if (isStale || work.rules.hold || work.rules.epoch !== mine.epoch) return false;
    const anchors = [mine, ...peers];
    await work.prefetch(
      'workers',
      anchors.map(({ worker }) => worker),
    );
    return (await lagsBehind(work, anchors)) === null;
  }

  await enrol(await place.read());
  const inTurn = turns();
  const verdicts = new WeakMap<Work, boolean>();
  return {
    async survey() {
      const isPeer = ({ project, address, worker }: Anchor): boolean =>
        project === mine.project && address === mine.address && worker !== mine.worker;
      const all = (await place.read()).map(({ statement }) => statement);
      // Roots are a chain, so this worker's stands for those before it.
      const isCovered = ({ root }: Anchor): boolean => (root?.number ?? 0) <= (mine.root?.number ?? 0);
      peers = all.filter(isPeer).map((peer) => (isCovered(peer) ? { ...peer, root: null } : peer));
    },
    async allows(work) {
      const allows = verdicts.get(work) ?? (await isAbreast(work));
      verdicts.set(work, allows);
      isInDoubt ||= !allows;
      return allows;
    },
    async count(work) {
      const { worker } = mine;
      const attempts = ((await work.get('workers', worker))?.attempts ?? 0) + 1;
      work.put('workers', { id: worker, attempts });
      return { worker, attempts };
    },
    async reach({ worker, attempts }) {
      const isKept = (): boolean => kept?.worker === worker && kept.attempts >= attempts;
      if (mine.worker === worker && attempts > mine.attempts) mine = { ...mine, attempts };
      await keepUntil(() => isKept() || mine.worker !== worker);
      if (!isKept()) throw new Error('the store was reconciled after the attempt was recorded');
    },
    // So that an older look never overwrites a newer.
    refresh: () => inTurn(refresh),
    isHeld: () => isHeld,
    isInDoubt: () => isInDoubt,
  };
}
