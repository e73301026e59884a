// From what the search saw to findings, each with its witness.
import type { Problem } from '@poly-lang/core';
import { type Conclusions, type Coverage, conclude, concludeReached, concludeSafety } from './conclusions.ts';
import { livenessFinding, lostCompletionFinding, pathFinding, signFinding } from './findings.ts';
import { type MachineModel, probeOffsets } from './machine/model.ts';
import { lostCompletion } from './properties/completions.ts';
import { breakLiveness, fairnessOf, type Liveness } from './properties/liveness.ts';
import { judgeRetries, type StandardLibrary } from './properties/retries.ts';
import { breakPathProperty, isOfRuns, type PathProperty, type Runs, traceRuns } from './properties/runs.ts';
import type { Sign } from './properties/safety.ts';
import { Stopped } from './search/budget.ts';
import type { Hop } from './search/run.ts';
import type { Search } from './search/search.ts';
import { shortestBreak } from './search/watch.ts';
import {
  type Aim,
  aimAtSign,
  aimAtState,
  aimAtWatch,
  aimTwice,
  findSolicited,
  unsolicitedHops,
} from './witness/solicited.ts';
import { witnessOf } from './witness/witness.ts';

export interface Hearing extends Conclusions {
  readonly model: MachineModel;
  readonly search: Search;
}

/** The first of the runs that can be had with nothing unsolicited, or else the first as it is. All are of one length. */
async function preferred<Candidate extends { readonly run: readonly Hop[] }>(
  { model, search }: Hearing,
  candidates: readonly Candidate[],
  aimOf: (candidate: Candidate) => Aim,
): Promise<Candidate> {
  try {
    for (const candidate of candidates) {
      if (unsolicitedHops(model, search, candidate.run).size === 0) return candidate;
      const run = await findSolicited(model, search, aimOf(candidate), candidate.run.length);
      if (run) return { ...candidate, run };
    }
  } catch (error) {
    // The finding stands, with the witness in hand.
    if (!(error instanceof Stopped)) throw error;
  }
  return candidates[0];
}

/** `where.offer` is -1 for a sign in a state. */
export async function judgeSign(hearing: Hearing, sign: Sign, where: Hop, library: StandardLibrary): Promise<void> {
  const { machine, model, search, problems } = hearing;
  const isInState = where.offer < 0;
  const shortest = async (): Promise<readonly Hop[]> => {
    const run = [...search.pathTo(where.state), ...(isInState ? [] : [where])];
    return (await preferred(hearing, [{ run }], () => aimAtSign(model, search, sign, isInState))).run;
  };
  if (sign.kind === 'emitted') {
    const effect = machine.description.effects[sign.of];
    const ruling = effect.class === 'irreversible' ? judgeRetries(effect, library) : null;
    if (ruling && 'delivery' in ruling) {
      const { delivery, ...finding } = ruling;
      const witness = { ...witnessOf(model, search, await shortest()), delivery };
      problems.push({ ...finding, span: machine.spans.effects[sign.of], subject: effect.name, witness });
    } else if (ruling) {
      hearing.assumptions.push(ruling);
    }
    return;
  }
  const once = await shortest();
  if (sign.kind === 'broken' && machine.description.properties[sign.of].kind === 'reachable')
    return concludeReached(hearing, sign.of, witnessOf(model, search, once));
  const repeated = [{ run: [...once, ...once.slice(-1)] }];
  const { run } =
    sign.kind === 'idle'
      ? await preferred(hearing, repeated, () => aimTwice(aimAtSign(model, search, sign, false)))
      : { run: once };
  for (const { state, offer } of run.slice(-1)) {
    search.enter(state);
    model.take(offer);
  }
  const finding = signFinding(
    machine,
    sign,
    model.escapes.find(({ from }) => from === sign.kind),
  );
  problems.push({ ...finding, witness: witnessOf(model, search, run) });
  if (sign.kind === 'broken') hearing.statuses[sign.of] = 'broken';
}

async function pathProblem(
  hearing: Hearing,
  runs: Runs,
  position: number,
  property: PathProperty,
): Promise<Problem | null> {
  const soonest = await breakPathProperty(runs, property);
  if (soonest.length === 0) return null;
  const chosen = await preferred(hearing, soonest, ({ watch }) => aimAtWatch(runs.graph, watch));
  return {
    ...pathFinding(hearing.machine, position, property, chosen),
    witness: witnessOf(hearing.model, hearing.search, chosen.run),
  };
}

async function livenessProblem(
  hearing: Hearing,
  runs: Runs,
  position: number,
  property: Liveness,
): Promise<Problem | null> {
  const { machine, model, search } = hearing;
  const fairness = fairnessOf(model.offers.list, model.description.actions, property);
  const lasso = await breakLiveness(runs, property, probeOffsets(model.description).state[position], fairness);
  if (!lasso) return null;
  const { run } = await preferred(hearing, [{ run: search.pathTo(lasso.start) }], () => aimAtState(lasso.start));
  const witness = witnessOf(model, search, [...run, ...lasso.stem, ...lasso.loop], run.length + lasso.stem.length);
  return { ...livenessFinding(machine, position, property, lasso.which, lasso.loop.length === 0), witness };
}

/** Each completion that fairness relies on, once, with the first property that names it. */
async function judgeCompletions(hearing: Hearing, runs: Runs): Promise<void> {
  const { machine, model, search } = hearing;
  const { properties, effects } = machine.description;
  const judged = new Set<number>();
  for (const [position, property] of properties.entries()) {
    for (const { action } of property.kind === 'liveness' ? property.fair.flat() : []) {
      if (judged.has(action)) continue;
      judged.add(action);
      const losses = [];
      for (const [effect, { completions }] of effects.entries()) {
        if (!completions.some((completion) => completion.action === action)) continue;
        const watch = lostCompletion(runs, effect, action);
        const run = await shortestBreak(runs.graph, watch, search.budget);
        if (run) losses.push({ effect, watch, run });
      }
      if (losses.length === 0) continue;
      const soonest = Math.min(...losses.map(({ run }) => run.length));
      const { effect, run } = await preferred(
        hearing,
        losses.filter((loss) => loss.run.length === soonest),
        ({ watch }) => aimAtWatch(runs.graph, watch),
      );
      hearing.problems.push({
        ...lostCompletionFinding(machine, position, effect, action),
        witness: witnessOf(model, search, run),
      });
    }
  }
}

/** What only a finished search can tell: the properties of whole runs, and which properties hold or are vacuous. */
export async function judgeWhole(
  hearing: Hearing,
  tested: Uint8Array,
  signs: readonly Sign[],
  isSampled: boolean,
): Promise<void> {
  const emitted = new Set(signs.filter(({ kind }) => kind === 'emitted').map(({ of }) => of));
  const isCut = signs.some(({ kind }) => kind === 'type' || kind === 'domain');
  const coverage: Coverage = { tested, emitted, extent: isSampled ? 'sampled' : isCut ? 'cut' : 'whole' };
  const { properties } = hearing.machine.description;
  concludeSafety(hearing, coverage);
  if (!properties.some(isOfRuns)) return;
  const runs = await traceRuns(hearing.model, hearing.search);
  for (const [at, property] of properties.entries()) {
    if (property.kind === 'path') conclude(hearing, coverage, at, await pathProblem(hearing, runs, at, property));
    if (property.kind === 'liveness')
      conclude(hearing, coverage, at, await livenessProblem(hearing, runs, at, property));
  }
  await judgeCompletions(hearing, runs);
}
