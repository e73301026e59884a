// Takes a recorded run again. It passes only when the program shows that it no longer breaks anything.
import { type Code, didYouMean, Failure, isObject, type Json, verdictOf, type Witness } from '@poly-lang/core';
import type { State } from '@poly-lang/ref';
import type { Break } from './breaks.ts';
import { driftOf } from './drift.ts';
import { livenessBreaks } from './liveness.ts';
import type { Loop } from './loop.ts';
import { isInput, strangerIn } from './moves.ts';
import type { RecordedStep, Recording } from './recordings.ts';
import { whyRefused } from './refusals.ts';
import { momentsTo } from './run.ts';
import type { System } from './system.ts';
import { showMove, witnessOf } from './witness.ts';
import { type Move, messageFor, type World, worldKey } from './world.ts';

export interface Replay {
  readonly machine: string;
  readonly file: string;
  /** What the witness was recorded for, if it says. */
  readonly code?: string;
  readonly subject?: string;
  /** With nothing broken: `parted` where a step is refused or goes another way, and otherwise `harmless`. */
  readonly outcome: 'broken' | 'parted' | 'harmless';
  /** Steps count from 1, and 0 is the initial state. */
  readonly breaks: readonly (Break & { readonly step: number })[];
  readonly parts?: { readonly step: number; readonly message: string };
  /** The run as the program now takes it. */
  readonly witness: Witness;
}

const PROPERTY_CODES = ['PL3001', 'PL3002', 'PL3003', 'PL3301', 'PL4001', 'PL5401'];
/** What is judged on the whole of a run, and so cannot be cleared by its end alone. */
const HISTORY_CODES = ['PL3301', 'PL4001', 'PL5409', undefined];
/** A loop that has not come back to a state after this many steps is given up on. */
const LOOP_STEPS_MAX = 100_000;

function unfit(system: System, how: string): never {
  throw new Failure(
    `The witness does not fit ${system.name}: ${how}. Edit it to match the program, or record it again.`,
  );
}

function moveOf(system: System, step: RecordedStep, at: number): Move {
  const fail = (how: string): never => unfit(system, `step ${at + 1} ${how}`);
  const member = system.members.findIndex(({ name }) => name === (step.instance ?? null));
  if (member < 0)
    fail(step.instance ? `is taken by ${step.instance}, and there is no such instance` : 'names no `instance`');
  const { reference, description } = system.members[member];
  const action = description.actions.find(({ name }) => name === step.action);
  if (!action) {
    const guess = didYouMean(
      step.action,
      description.actions.map(({ name }) => name),
    );
    return fail(`is ${step.action}, and there is no such action${guess ? ` (${guess})` : ''}`);
  }
  const offer = reference.offerFromJson(step.action, step.data, step.claims);
  const names = action.params.map(({ name }) => name).join(', ');
  if (!offer) return fail(`has the data ${JSON.stringify(step.data)}, which is ill-typed for ${action.name}(${names})`);
  const move = { member, offer, isDelivery: step.sentAt !== undefined };
  if (action.claims && !offer.claims && !move.isDelivery && step.rejectReason !== 'claims-unverified')
    fail(`lacks the claims that ${action.name} asks for, or has ill-typed ones`);
  const stranger = strangerIn(system, move);
  return stranger === undefined ? move : fail(`mentions ${stranger}, and there is no such instance`);
}

/** Where a witness starts that leaves out its first steps. What those sent is known only as it is delivered. */
function resumedWorld(system: System, json: Json, moves: readonly Move[], { steps }: Recording): World {
  const states = system.members.map(({ name, reference }): State => {
    const path = name?.match(/[^[\]]+/g) ?? [];
    const part = path.reduce(
      (whole: Json, key) => (isObject(whole) || Array.isArray(whole) ? (whole as Record<string, Json>)[key] : null),
      json,
    );
    return reference.stateFromJson(part) ?? unfit(system, 'its `initial` state is ill-typed');
  });
  return { states, transit: moves.flatMap((move, at) => (steps[at].sentAt === null ? { ...move, sentAt: null } : [])) };
}

/** Takes the move, and tells why if the program no longer does with it what it did. */
function take(loop: Loop, move: Move, { wasAccepted }: RecordedStep): string | null {
  const { system } = loop;
  const { world } = loop.shown().now;
  const shown = showMove(system, move);
  if (move.isDelivery && !messageFor(world, move)) return `${shown} is no longer in transit`;
  if (!move.isDelivery && !isInput(system, move.member, move.offer.action)) return `${shown} is no longer an input`;
  const { last } = loop.offer(move, true).now;
  return wasAccepted && last?.step.outcome !== 'accepted' ? `${shown} is now ${whyRefused(system, world, move)}` : null;
}

/** Goes round a liveness loop until a state comes back, since after a change one round may no longer close it. */
function takeAll(loop: Loop, moves: readonly Move[], recording: Recording): Pick<Replay, 'parts'> & { cycle?: number } {
  const rounds = new Map<string, number>();
  for (let at = 0; ; at++) {
    const { world, length } = loop.shown().now;
    if (at === moves.length && recording.loop === undefined) return {};
    if (at === moves.length) at = recording.loop as number;
    if (at === recording.loop) {
      const cycle = at === moves.length ? length : rounds.get(worldKey(world));
      if (cycle !== undefined) return { cycle };
      if (length > moves.length + LOOP_STEPS_MAX) unfit(loop.system, 'its loop no longer comes back to a state');
      rounds.set(worldKey(world), length);
    }
    const message = take(loop, moves[at], recording.steps[at]);
    if (message) return { parts: { step: length + 1, message } };
  }
}

/** Leaving what the check explores is a fault only of a run that was recorded for it. */
const counts = (code: Code, recording: Recording): boolean => verdictOf(code) === 'FINDINGS' || code === recording.code;

function refuseFalsePass(system: System, { code, subject, resumesIn }: Recording): void {
  if (PROPERTY_CODES.includes(code ?? '') && subject && !system.properties.some(({ name }) => name === subject))
    unfit(system, `the run is still allowed, and ${subject}, which it broke, is no longer a property`);
  if (resumesIn !== undefined && HISTORY_CODES.includes(code))
    throw new Failure('The witness leaves out its first steps, and cannot be judged without them. Run `poly check`.');
  if (code === 'PL2501')
    throw new Failure('The witness is of a fault in Poly itself, which a replay cannot judge. Run `poly check`.');
}

function firstDrift({ steps }: Recording, witness: Witness): Replay['parts'] {
  const drifts = steps.map((step, at) => driftOf(step, witness.steps[at]));
  const at = drifts.findIndex(Boolean);
  return at < 0 ? undefined : { step: at + 1, message: drifts[at] as string };
}

/** Leaves the loop where the replay ends. */
export function replay(loop: Loop, recording: Recording): Replay {
  const { system } = loop;
  const { code, subject, resumesIn } = recording;
  const moves = recording.steps.map((step, at) => moveOf(system, step, at));
  loop.reset(resumesIn === undefined ? undefined : resumedWorld(system, resumesIn, moves, recording));
  const { parts: refused, cycle } = takeAll(loop, moves, recording);
  const { now } = loop.shown();
  const moments = momentsTo(now);
  const seen = new Set<string>();
  const breaks = [
    ...moments.flatMap((moment, step) => moment.breaks.map((each) => ({ ...each, step }))),
    ...(cycle === undefined ? [] : livenessBreaks(system, moments, cycle)).map((each) => ({
      ...each,
      step: now.length,
    })),
  ].filter((each) => counts(each.code, recording) && seen.size < seen.add(each.code + each.subject).size);
  if (breaks.length === 0 && !refused) refuseFalsePass(system, recording);
  const witness = { ...witnessOf(system, now), loop: cycle };
  const parts = refused ?? (breaks.length === 0 ? firstDrift(recording, witness) : undefined);
  const outcome = breaks.length > 0 ? 'broken' : parts ? 'parted' : 'harmless';
  return { machine: system.name, file: system.source.file, code, subject, outcome, breaks, parts, witness };
}
