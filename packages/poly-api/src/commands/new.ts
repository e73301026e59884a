import { basename, resolve } from 'node:path';
import { EXIT_CODES, Failure, UsageError } from '@poly-lang/core';
import {
  type Checker,
  claimFolder,
  rankSeeds,
  readDescription,
  readSeeds,
  type Seed,
  type Started,
  seedCalled,
  startFromDrafter,
  startFromSeed,
  startSmall,
} from '@poly-lang/new';
import { readDrafterPin } from '@poly-lang/pins/launch';
import { renderCheck } from '@poly-lang/report';
import { SETTINGS_PATH } from '../admission/places.ts';
import { newProjectName } from '../admission/set-up.ts';
import { environmentFor } from '../environment.ts';
import type { CommandResult, Invocation, Runner } from './command.ts';
import { countFlag, millisecondsFlag, textFlag } from './flags.ts';
import { minFlag } from './grade-flags.ts';
import { missesText } from './grade-text.ts';
import { projectText, seedsText, undraftedLines } from './new-text.ts';

const DEFAULT_ROUNDS = 5;
/** A draft that is too large is sent back, and is not left to run for hours. */
const DEFAULT_STATES_MAX = 2_000_000;
const CHECK_TIMEOUT_MS = 120_000;
const DRAFT_TIMEOUT_MS_MAX = 24 * 3_600_000;

async function descriptionOf(invocation: Invocation, from: string | undefined): Promise<string | undefined> {
  const [, given, ...more] = invocation.operands;
  if (more.length > 0) throw new UsageError('Put the description in quotes: poly new DIR "what it should do"');
  if (given !== undefined && from !== undefined) throw new UsageError('Give a description or `--from FILE`, not both.');
  if (given?.trim() === '') throw new UsageError('The description is empty. Say what the program should do.');
  if (given !== undefined && /^\S+\.(txt|md)$/i.test(given))
    throw new UsageError(`${given} looks like a file. Write: --from ${given}`);
  return from === undefined ? given?.trim() : readDescription(from, invocation.cwd);
}

/** Two projects that were started from one seed must not share its name. */
function namedFor(root: string, seed: Seed): Seed {
  const settings = seed.files.get(SETTINGS_PATH)?.replace(/(?<="project": ")[^"]*/, newProjectName(root));
  return settings === undefined ? seed : { ...seed, files: new Map(seed.files).set(SETTINGS_PATH, settings) };
}

function resultOf(started: Started, { operands, color }: Invocation, preface: readonly string[] = []): CommandResult {
  const { report } = started;
  return {
    exitCode: EXIT_CODES[report.verdict],
    json: report,
    text: () => projectText(started, operands[0], preface, color),
  };
}

export const run: Runner = async (invocation) => {
  const { operands, options, cwd } = invocation;
  const seeds = readSeeds();
  if (options.list) {
    if (operands.length > 0) throw new UsageError('`--list` only shows the seeds, and takes no folder.');
    const listed = seeds.map(({ name, summary }) => ({ name, summary }));
    return { exitCode: 0, json: { format: 1, seeds: listed }, text: () => seedsText(seeds) };
  }

  const [dir] = operands;
  const [from, seedName] = [textFlag(invocation, 'from'), textFlag(invocation, 'seed')];
  const named = seedName === undefined ? undefined : seedCalled(seedName, seeds);
  const roundsMax = countFlag(invocation, 'rounds') ?? DEFAULT_ROUNDS;
  const min = minFlag(invocation);
  const timeoutMs = millisecondsFlag(invocation, 'timeout');
  const maxStates = countFlag(invocation, 'max-states') ?? DEFAULT_STATES_MAX;
  if (timeoutMs !== undefined && timeoutMs > DRAFT_TIMEOUT_MS_MAX) throw new UsageError('`--timeout` is at most 24h.');
  const description = dir ? await descriptionOf(invocation, from) : undefined;
  const checker: Checker = {
    environment: () => environmentFor({ maxStates, timeoutMs: CHECK_TIMEOUT_MS, signal: invocation.signal }),
    render: (result, source) => renderCheck(result, [source], false),
  };
  if (description === undefined) {
    if (!dir)
      throw new UsageError(
        'Name a folder: `poly new DIR`, `poly new DIR --seed NAME` or `poly new DIR "what it should do"`. `poly new --list` shows the seeds.',
      );
    const [folder, root] = [claimFolder(dir, cwd), resolve(cwd, dir)];
    const started = named
      ? await startFromSeed(folder, namedFor(root, named), checker)
      : await startSmall(folder, basename(root), checker);
    return resultOf(started, invocation);
  }

  const pin = readDrafterPin();
  const ranked = rankSeeds(description, seeds);
  const nearest = [...new Set([named ?? [], ranked.map(({ seed }) => seed)].flat())];
  const folder = claimFolder(dir, cwd, from && resolve(cwd, from));
  if (!pin) {
    const why = named ? 'named' : ranked[0].score > 0 ? 'nearest' : 'unrelated';
    const started = await startFromSeed(folder, namedFor(resolve(cwd, dir), nearest[0]), checker, description);
    return resultOf(started, invocation, undraftedLines(nearest[0].name, why));
  }
  const drafter = { ...pin, timeoutMs: timeoutMs ?? pin.timeoutMs };
  const { signal, onProgress } = invocation;
  const started = await startFromDrafter(folder, description, nearest, {
    drafter,
    roundsMax,
    checker,
    grader: { min, render: missesText },
    signal,
    onProgress,
  });
  const { failure, program, transcript } = started.report;
  if (failure !== null && program === null)
    throw new Failure(`${failure}\nNothing was drafted. The transcript is ${transcript}.`);
  return resultOf(started, invocation);
};
