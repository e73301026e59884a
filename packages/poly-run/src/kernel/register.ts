// Puts the loaded build in the store, and brings the store's `once per` rules to it.
import { Failure } from '@poly-lang/core';
import { isByDevKey, showOncePer } from '@poly-lang/trust';
import type { IntentRow } from '../store/intent-row.ts';
import { pagesOf, readRow } from '../store/read.ts';
import type { BuildRow, Sent } from '../store/rows.ts';
import { type Rules, writeRules } from '../store/rules.ts';
import type { Work } from '../store/work.ts';
import { claimId, keepClaim, lostHistory, oncePerOf, releaseClaim } from './claims.ts';
import type { Context } from './context.ts';
import { buildRow, type Program } from './programs.ts';

/** A transaction that writes, or a snapshot. */
type View = Pick<Work, 'session' | 'rules'>;
type Builds = Pick<Context, 'program' | 'programs'>;

const effectsOf = ({ machines }: Program) => [...machines.values()].flatMap(({ module }) => module.description.effects);

/** The kinds for which the build's rule is not the store's, or the store has none yet. */
function differences(program: Program, rules: Rules): Map<string, readonly string[]> {
  const stored = new Map(rules.oncePer.map(([kind, params]) => [kind, params.join()]));
  const wanted = effectsOf(program).map(({ kind, oncePer }) => [kind, oncePer.toSorted()] as const);
  return new Map(wanted.filter(([kind, params]) => stored.get(kind) !== params.join()));
}

/** Every build in a store follows its rules, so what no person signed would change what a person's build does. */
async function refuseDevChange({ session, rules }: View, kind: string): Promise<void> {
  for await (const page of pagesOf(session, 'builds')) {
    if (page.every(({ certificate }) => isByDevKey(certificate))) continue;
    throw new Failure(
      `This store has builds that a person admitted. In it ${kind} has ${showOncePer(oncePerOf(rules, kind))}, and a development key cannot change that. ` +
        'Try it out on another store, with `--store`, or have a person accept and admit it.',
    );
  }
}

async function refuseUnclaimable(
  { programs }: Builds,
  { session }: View,
  kind: string,
  params: readonly string[],
): Promise<void> {
  const live = await session.all<{ build: string; machine: string }>(
    'SELECT DISTINCT build, machine FROM poly_instances WHERE terminal = 0',
  );
  for (const { build, machine } of live) {
    const effects = (await programs.get(session, build)).machines.get(machine)?.module.description.effects ?? [];
    const lacks = effects.some(
      (effect) => effect.kind === kind && !params.every((name) => effect.params.some((param) => param.name === name)),
    );
    if (lacks) {
      throw new Failure(
        `Instances of ${machine} still run build ${build.slice(0, 12)}, whose ${kind} lacks a parameter of ${showOncePer(params)}. ` +
          'First admit a build that only adds the parameter, and upgrade them to it.',
      );
    }
  }
}

/** The kinds whose `once per` this build changes in the store. Throws `Failure` if it may not, and writes nothing. */
export async function allowedRuleChanges(builds: Builds, view: View): Promise<string[]> {
  const { build } = builds.program;
  const changes = [...differences(builds.program, view.rules)].filter(([kind]) =>
    view.rules.oncePer.some(([each]) => each === kind),
  );
  for (const [kind, params] of changes) {
    if (isByDevKey(build.certificate)) await refuseDevChange(view, kind);
    if (!build.oncePerAccepted.includes(kind)) {
      throw new Failure(
        `In this store ${kind} has ${showOncePer(oncePerOf(view.rules, kind))}, and in this build ${showOncePer(params)}. A person must accept ` +
          'that change: put back the `poly.cert` that the store last ran, and use `poly admit` and `poly accept`.',
      );
    }
    await refuseUnclaimable(builds, view, kind, params);
  }
  return changes.map(([kind]) => kind);
}

/** An intent that may have reached its target, or still may, takes the claim that it would have under the new rule. */
async function fillClaim(work: Work, intent: IntentRow, id: string): Promise<void> {
  // The store may have had this rule before, and the intent has failed since under another.
  if (intent.outcome === 'failed') return releaseClaim(work, { id: intent.id, claim: id });
  const { holder = null, releases = 0 } = (await work.get('claims', id)) ?? {};
  // It can be let go only by an open intent that has it alone.
  if (intent.outcome !== null || (holder ?? intent.id) !== intent.id)
    return void (await keepClaim(work, id, intent.id));
  await work.get('intents', intent.id);
  work.put('claims', { id, holder: intent.id, releases });
  work.put('intents', { ...intent, claim: id });
}

async function fillClaims(work: Work, rules: Rules, kind: string): Promise<void> {
  const claimsOf = async <Each extends Sent>(list: readonly Each[]): Promise<(readonly [Each, string])[]> => {
    const pairs = list.flatMap((each) => {
      const id = each.kind === kind ? claimId(rules, kind, each.data) : null;
      return id === null ? [] : [[each, id] as const];
    });
    await work.prefetch(
      'claims',
      pairs.map(([, id]) => id),
    );
    return pairs;
  };
  for await (const page of pagesOf(work.session, 'intents'))
    for (const [intent, id] of await claimsOf(page.filter(({ duplicateOf }) => duplicateOf === null)))
      await fillClaim(work, intent, id);
  for await (const page of pagesOf(work.session, 'records'))
    for (const record of page)
      for (const [, id] of await claimsOf(record.sent ?? [])) await keepClaim(work, id, lostHistory(record.id));
}

export async function registerBuild(context: Context, rulesNow: Rules): Promise<void> {
  const { program, database, committer } = context;
  const { build } = program;
  const isDev = isByDevKey(build.certificate);
  // A person's certificate stays, since workers without `--dev` could not use the other.
  const stands = (row: BuildRow | undefined): boolean =>
    row !== undefined && (row.certificate === build.certificate || (isDev && !isByDevKey(row.certificate)));
  if (stands(await readRow(database.reader, 'builds', build.digest)) && differences(program, rulesNow).size === 0)
    return;

  async function run(work: Work): Promise<void> {
    const earlier = await work.get('builds', build.digest);
    if (!stands(earlier))
      work.put('builds', { ...buildRow(build, earlier?.storedAt ?? work.now), certifiedAt: earlier && work.now });
    const changes = differences(program, work.rules);
    const rules = { ...work.rules, oncePer: [...new Map([...work.rules.oncePer, ...changes])] };
    for (const kind of await allowedRuleChanges(context, work)) await fillClaims(work, rules, kind);
    await writeRules(work, rules);
  }
  await committer.alone('exclusive', { name: 'build', instances: [], run });
}
