// The two things that `poly try` does, from its arguments to its result.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { refuseUnknownSettings } from '@poly-lang/check';
import { bareName, EXIT_CODES, EXIT_FAILURE, Failure, showCount } from '@poly-lang/core';
import { loadEngine } from '@poly-lang/pins/engine';
import { readStandardLibrary } from '@poly-lang/project';
import { painter, renderCheck } from '@poly-lang/report';
import { type Loop, startLoop } from './loop.ts';
import { type Candidate, choose, named, type Programs, readPrograms } from './programs.ts';
import { savedRun } from './prompt.ts';
import { type Recording, readRecordings, receiveRecordings } from './recordings.ts';
import { type Replay, replay } from './replay.ts';
import { replayLines } from './screen.ts';
import { converse, type Streams } from './terminal.ts';

export interface Request extends Streams {
  /** The program, or a folder of them. */
  readonly path: string | undefined;
  readonly machine: string | undefined;
  readonly set: ReadonlyMap<string, string>;
  readonly cwd: string;
  readonly color: boolean;
}

export interface Outcome {
  readonly exitCode: number;
  readonly json: object;
  readonly text: () => string;
}

/** Null if the programs can be run. */
function refusal({ errors, sources }: Programs, { set, color }: Request): Outcome | null {
  refuseUnknownSettings(sources.map((source) => ({ ...source, set })));
  if (errors.length === 0) return null;
  const json = { verdict: 'REFUSED', diagnostics: errors, checked: [], assumptions: [] } as const;
  return { exitCode: EXIT_CODES.REFUSED, json, text: () => renderCheck(json, sources, color) };
}

async function loopsOf(candidates: readonly Candidate[]): Promise<Loop[]> {
  const [sam, library] = [await loadEngine('sam'), readStandardLibrary()];
  const distinct = [...new Set(candidates)];
  const loops = await Promise.all(distinct.map(async ({ prepare }) => startLoop(sam, await prepare(), library)));
  return candidates.map((candidate) => loops[distinct.indexOf(candidate)]);
}

export async function stepByHand(request: Request): Promise<Outcome> {
  const { path = '.', machine, cwd, set, color } = request;
  const programs = readPrograms(path, cwd, set);
  const refused = refusal(programs, request);
  if (refused) return refused;
  // A configuration is what its machines are there for.
  const wholes = programs.candidates.filter(({ isConfiguration }) => isConfiguration);
  const isPlain = machine === undefined && wholes.length === 1 && programs.sources.length === 1;
  const [loop] = await loopsOf([choose(isPlain ? wholes : programs.candidates, machine)]);
  const prompt = { loop, paint: painter(color), cwd, set };
  const errors = await converse(prompt, request);
  const run = savedRun(prompt);
  const summary = `${showCount(run.witness.steps.length, 'step')} taken${run.code ? `, with ${run.code} ${run.subject}` : ''}`;
  return {
    exitCode: errors.some((error) => error instanceof Failure) ? EXIT_FAILURE : 0,
    json: { ...run, errors: errors.map(({ message }) => message) },
    text: () => prompt.paint(`${summary}.`),
  };
}

/** The machine or configuration that a witness is of. */
function subjectOf({ machine, file, steps }: Recording, candidates: readonly Candidate[]): Candidate {
  if (machine === undefined) {
    const alike = candidates.filter((each) => each.isConfiguration === (steps[0]?.instance !== undefined));
    const fitting = alike.filter(({ actions }) => steps.every(({ action }) => actions.includes(action)));
    return choose(steps.length > 0 && fitting.length > 0 ? fitting : candidates, undefined);
  }
  const matches = [machine, bareName(machine)].map((name) => named(candidates, name)).find(({ length }) => length > 0);
  if (matches) return matches.find((each) => each.file === file) ?? choose(matches, undefined);
  throw new Failure(
    `The witness is of ${machine}, which the program does not declare. Name its file, or choose with \`--machine NAME\`.`,
  );
}

function replayText(replays: readonly Replay[], color: boolean): string {
  const paint = painter(color);
  const broken = replays.filter(({ outcome }) => outcome === 'broken').length;
  const runs = showCount(replays.length, 'run');
  const verdict =
    broken > 0
      ? `${paint('FAILED', 'red')}  ${runs} replayed, ${broken} still breaking a property`
      : `${paint('PASSED', 'green')}  ${runs} replayed, none breaking a property`;
  return [...replays.map((each) => replayLines(each, paint).join('\n')), verdict].join('\n\n');
}

/** `from` is a file, or `-` for the request's input. */
export async function replayFile(from: string, request: Request): Promise<Outcome> {
  const { cwd, machine, color } = request;
  const saved =
    from === '-' ? await receiveRecordings(request.input as AsyncIterable<Uint8Array>) : readRecordings(from, cwd);
  const [file, ...others] = new Set(saved.recordings.map((each) => each.file));
  const path = request.path ?? (file && others.length === 0 && existsSync(resolve(cwd, file)) ? file : '.');
  const programs = readPrograms(path, cwd, new Map([...saved.set, ...request.set]));
  const refused = refusal(programs, request);
  if (refused) return refused;

  const chosen = machine === undefined ? undefined : choose(programs.candidates, machine);
  const own = saved.recordings.filter(
    (each) => chosen && bareName(each.machine ?? chosen.name) === bareName(chosen.name),
  );
  const recordings = own.length > 0 ? own : saved.recordings;
  // With `--machine` its steps would replay, and pass whatever the policy says.
  if (recordings.some(({ code }) => code === 'PL6501' || code === 'PL6503'))
    throw new Failure('The witness is of a policy, which a replay does not ask. Run `poly check`.');
  const loops = await loopsOf(recordings.map((each) => chosen ?? subjectOf(each, programs.candidates)));
  const replays = recordings.map((recording, at) => replay(loops[at], recording));
  const passed = replays.every(({ outcome }) => outcome !== 'broken');
  return {
    exitCode: passed ? 0 : EXIT_CODES.FINDINGS,
    json: { passed, replays },
    text: () => replayText(replays, color),
  };
}
