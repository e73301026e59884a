// Moves to the loaded build the instances whose situation its check has explored. The search is passed in.

import { allowedRuleChanges } from '../kernel/register.ts';
import { withSnapshot } from '../ledger/snapshot.ts';
import type { Session } from '../store/database.ts';
import { pagesOf, readRow } from '../store/read.ts';
import type { InstanceRow } from '../store/rows.ts';
import { type Candidate, readCandidate, type Stay } from './candidates.ts';
import { type Deployment, readDeployments } from './deployments.ts';
import { isToMove, moveTogether } from './move.ts';
import type { StayingInstance, UpgradedInstance, UpgradeReport } from './report.ts';
import type { Subject } from './subject.ts';

const MOVES_AT_ONCE = 256;

type Setting = { readonly machine: string } | { readonly configuration: string; readonly roles: readonly string[] };

export interface Ask {
  readonly setting: Setting;
  readonly members: readonly (Pick<Candidate, 'state' | 'history'> & { readonly id: string })[];
}

type Answer =
  | { readonly kind: 'reachable' | 'state' }
  | { readonly kind: 'history'; readonly property: string }
  | { readonly kind: 'limit'; readonly stopped: string };

export type Judge = (asks: readonly Ask[]) => Promise<ReadonlyMap<Ask, Answer>>;

/** Instances that move together, if any one of the asks is answered `reachable`. */
interface Party {
  readonly candidates: readonly Candidate[];
  readonly asks: readonly Ask[];
}

interface Survey {
  readonly parties: Party[];
  readonly stayed: StayingInstance[];
}

const summaryOf = ({ id, machine, key, build }: InstanceRow): UpgradedInstance => ({ id, machine, key, from: build });

function partyOf(candidates: readonly Candidate[], settings: readonly Setting[]): Party {
  const members = candidates.map(({ row, state, history }) => ({ id: row.id, state, history }));
  return { candidates, asks: settings.map((setting) => ({ setting, members })) };
}

/** One that started as its machine does has all of that machine's properties, and must keep them. */
function settingsFor({ machine: { plan, build }, isWired }: Candidate): Setting[] {
  const roles = build.manifest.configurations.flatMap(({ name: configuration, instances }) =>
    instances.filter(({ machine }) => machine === plan.name).map(({ name }) => ({ configuration, roles: [name] })),
  );
  return [{ machine: plan.name }, ...(isWired ? roles : [])];
}

/** Undefined unless the loaded build has the same configuration, with each of these instances in it. */
async function rowsOf(
  { program }: Subject,
  session: Session,
  deployment: Deployment,
): Promise<InstanceRow[] | undefined> {
  const plan = program.build.manifest.configurations.find(({ name }) => name === deployment.configuration);
  const rows: InstanceRow[] = [];
  for (const { id, role } of deployment.members) {
    const row = await readRow(session, 'instances', id);
    if (!row || !plan?.instances.some(({ name, machine }) => name === role && machine === row.machine))
      return undefined;
    rows.push(row);
  }
  return rows;
}

async function survey(subject: Subject, session: Session): Promise<Survey> {
  const { digest, manifest } = subject.program.build;
  const found: Survey = { parties: [], stayed: [] };
  const seen = new Set<string>();
  let deployments: ReadonlyMap<string, Deployment> | undefined;

  async function add(rows: readonly InstanceRow[], setting?: Setting): Promise<void> {
    const read: (Candidate | Stay)[] = [];
    for (const row of rows) read.push(await readCandidate(subject, session, row));
    const candidates = read.filter((each) => 'row' in each);
    const first = read.findIndex((each) => 'code' in each);
    if (first < 0)
      return void found.parties.push(partyOf(candidates, setting ? [setting] : settingsFor(candidates[0])));
    const reason = `it moves only with ${rows[first].id}, and of that: ${(read[first] as Stay).reason}`;
    for (const [at, row] of rows.entries()) {
      const each = read[at];
      const stay: Stay = 'code' in each ? each : { code: 'deployment', reason };
      if (!row.terminal && !row.abandoned && row.build !== digest) found.stayed.push({ ...summaryOf(row), ...stay });
    }
  }

  for await (const page of pagesOf(session, 'instances', 'terminal = 0 AND build <> $2', [digest])) {
    deployments ??= manifest.configurations.length > 0 ? await readDeployments(session) : new Map();
    for (const row of page) {
      if (seen.has(row.id)) continue;
      const deployment = deployments.get(row.id);
      const rows = deployment && (await rowsOf(subject, session, deployment));
      for (const { id } of rows ?? []) seen.add(id);
      if (!deployment || !rows) await add([row]);
      else
        await add(rows, { configuration: deployment.configuration, roles: deployment.members.map(({ role }) => role) });
    }
  }
  return found;
}

function whyUnreachable({ candidates, asks }: Party, answers: ReadonlyMap<Ask, Answer>): Stay | undefined {
  const given = asks.map((ask) => answers.get(ask));
  if (given.some((answer) => answer?.kind === 'reachable')) return undefined;
  const limit = given.find((answer) => answer?.kind === 'limit');
  if (limit) return { code: 'limit', reason: `the search of the new build was stopped ${limit.stopped}` };
  const what = candidates.length > 1 ? 'the state of its deployment' : 'its state';
  const history = given.find((answer) => answer?.kind === 'history');
  if (!history) return { code: 'state', reason: `the new build never reaches ${what}` };
  const reason = `the new build reaches ${what}, but never after what was emitted, as \`${history.property}\` counts it`;
  return { code: 'history', reason };
}

export async function upgradeStore(subject: Subject, judge: Judge): Promise<UpgradeReport> {
  const { database, program, committer } = subject;
  const { digest: build, manifest } = program.build;
  const { parties, stayed, current, finished } = await withSnapshot(database, manifest.project, async (snapshot) => {
    const { session } = snapshot;
    // The real upgrade would be refused as it put the build in the store, and so nobody would move.
    if (!committer) await allowedRuleChanges(subject, snapshot);
    const [counts] = await session.all<{ current: number; finished: number }>(
      `SELECT (SELECT count(*) FROM poly_instances WHERE build = $1) AS "current",
        (SELECT count(*) FROM poly_instances WHERE build <> $1 AND terminal = 1) AS finished`,
      [build],
    );
    return { ...counts, ...(await survey(subject, session)) };
  });
  const answers = await judge(parties.flatMap(({ asks }) => asks));
  const moved: UpgradedInstance[] = [];
  for (let start = 0; start < parties.length; start += MOVES_AT_ONCE) {
    const batch = parties.slice(start, start + MOVES_AT_ONCE);
    const stays = await Promise.all(
      batch.map((party) => whyUnreachable(party, answers) ?? (committer && moveTogether(committer, party.candidates))),
    );
    for (const [at, stay] of stays.entries()) {
      for (const { row } of batch[at].candidates.filter(isToMove)) {
        if (stay) stayed.push({ ...summaryOf(row), ...stay });
        else moved.push(summaryOf(row));
      }
    }
  }
  return { build, dryRun: !committer, moved, stayed, current, finished };
}
