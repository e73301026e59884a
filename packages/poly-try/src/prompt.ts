// What each typed line does. It turns lines into the loop's actions, and gives back the lines to show.
import { bareName, Failure, showCount, UsageError, verdictOf } from '@poly-lang/core';
import { type Paint, renderWitness } from '@poly-lang/report';
import { type SavedRun, saveRun } from './files.ts';
import type { Loop } from './loop.ts';
import { inputMoves } from './moves.ts';
import { readRecordings } from './recordings.ts';
import { replay } from './replay.ts';
import { momentsTo } from './run.ts';
import { breakLine, numberedLines, overview, refusalLines, replayLines, stateLines, stepLines } from './screen.ts';
import { typedMoves } from './typed-moves.ts';
import { actionName, showMove, witnessOf } from './witness.ts';
import { isAccepted, type Move } from './world.ts';

export interface Prompt {
  readonly loop: Loop;
  readonly paint: Paint;
  readonly cwd: string;
  readonly set: ReadonlyMap<string, string>;
}

const HELP: readonly (readonly [usage: string, meaning: string])[] = [
  ['ACTION', 'take a step: Take(n: 2), or take 2, or just take if only one value is enabled'],
  ['NUMBER', 'take the enabled step that has this number'],
  ['list [ACTION]', 'show the enabled steps'],
  ['why [ACTION]', 'show what is not enabled, and the line that rejects it'],
  ['state', 'show the state, and the answers that it awaits'],
  ['trace', 'show the run so far, and what it breaks'],
  ['undo [N]', 'take back the last step, or the last N'],
  ['reset', 'start again'],
  ['save FILE', 'write the run, for `poly try --replay FILE`'],
  ['load FILE', 'replay a saved run or a witness, and go on from its end'],
  ['help', 'show this'],
  ['quit', 'leave, as Ctrl-D does'],
];

const COMMAND_NAMES = HELP.slice(2).map(([usage]) => usage.split(' ')[0]);

const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ['?', 'help'],
  ['exit', 'quit'],
  ['history', 'trace'],
  ['enabled', 'list'],
]);

export function savedRun({ loop, set }: Prompt): SavedRun {
  const { system } = loop;
  const { now } = loop.shown();
  const breaks = momentsTo(now).flatMap((moment) => moment.breaks);
  const first = breaks.find(({ code }) => verdictOf(code) === 'FINDINGS');
  return {
    format: 'poly-run/1',
    machine: system.name,
    file: system.source.file,
    ...(set.size > 0 && { set: Object.fromEntries(set) }),
    ...(first && { code: first.code, subject: first.subject }),
    witness: witnessOf(system, now),
  };
}

export function greeting({ loop, paint }: Prompt): string[] {
  const { system } = loop;
  return [
    `${paint(system.name, 'bold')} ${paint(`(${system.source.file}). Type an action, its number, or \`help\`.`, 'faint')}`,
    ...stepLines(system, loop.shown().now, true, paint),
    ...overview(system, loop.shown(), paint),
  ];
}

function step({ loop, paint }: Prompt, move: Move): string[] {
  const shown = loop.offer(move);
  const isKept = shown.tried === shown.now;
  const lines = stepLines(loop.system, shown.tried ?? shown.now, isKept, paint);
  return isKept ? [...lines, ...overview(loop.system, shown, paint)] : lines;
}

/** The enabled ones among `moves` by number, and why the others are not. */
function sorted({ loop, paint }: Prompt, moves: readonly Move[]): Record<'enabled' | 'refused', string[]> {
  const keyOf = ({ member, offer, isDelivery }: Move): string => JSON.stringify([member, offer, isDelivery]);
  const [{ system }, shown] = [loop, loop.shown()];
  const unlisted = new Map(moves.map((move) => [keyOf(move), move]));
  const numbered = numberedLines(system, shown, paint, (move) => unlisted.delete(keyOf(move)));
  // A value that the check does not offer, such as a name of one's own, has no number.
  const others = [...unlisted.values()].filter((move) => isAccepted(system, shown.now.world, move));
  return {
    enabled: [...numbered, ...others.map((move) => paint(showMove(system, move)))],
    refused: refusalLines(system, shown.now.world, moves, paint),
  };
}

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

function act(prompt: Prompt, line: string): string[] {
  const { system } = prompt.loop;
  const { now, enabled } = prompt.loop.shown();
  if (/^\d+$/.test(line)) {
    const move = enabled()[Number(line) - 1];
    if (move) return step(prompt, move);
    const { length } = enabled();
    throw new UsageError(
      length > 0 ? `The enabled steps are numbered 1 to ${length}.` : 'Nothing is enabled. Try `undo`.',
    );
  }
  const moves = typedMoves(system, now.world, line, COMMAND_NAMES);
  const open = moves.filter((move) => move.isDelivery || isAccepted(system, now.world, move));
  if (moves.length === 1 || open.length === 1) return step(prompt, open[0] ?? moves[0]);
  if (open.length === 0) return indented(sorted(prompt, moves).refused);
  return [
    `That could be ${showCount(open.length, 'step')}. Give more values, or a number:`,
    ...indented(sorted(prompt, open).enabled),
  ];
}

function explain(prompt: Prompt, command: 'list' | 'why', rest: string): string[] {
  const { system } = prompt.loop;
  const { now, enabled } = prompt.loop.shown();
  const all = (): readonly Move[] =>
    command === 'list' ? enabled() : system.inputs.flatMap((input) => inputMoves(system, now.world, input));
  const moves = rest === '' ? all() : typedMoves(system, now.world, rest.replace(/^not\s+/, ''));
  const lines = sorted(prompt, moves);
  if (command === 'why') return lines.refused.length > 0 ? indented(lines.refused) : ['That is accepted.'];
  return lines.enabled.length > 0 ? indented(lines.enabled) : ['None is enabled.', ...indented(lines.refused)];
}

function undo({ loop, paint }: Prompt, rest: string): string[] {
  if (!/^([1-9]\d*)?$/.test(rest)) throw new UsageError('`undo` takes a number of steps, or nothing for one.');
  const steps = Math.min(Number(rest || 1), loop.shown().now.length);
  if (steps === 0) return ['There is nothing to undo.'];
  return [`Took back ${showCount(steps, 'step')}.`, ...overview(loop.system, loop.undo(steps), paint)];
}

function trace({ loop, paint }: Prompt): string[] {
  const { now } = loop.shown();
  return [
    ...indented(renderWitness(witnessOf(loop.system, now), undefined, paint)),
    ...momentsTo(now).flatMap(({ breaks }, at) => breaks.map((each) => `  at step ${at}: ${breakLine(each, paint)}`)),
  ];
}

function pathIn(command: string, rest: string): string {
  if (rest === '') throw new UsageError(`Name the file, as in \`${command} run.json\`.`);
  return rest.replace(/^(["'])(.+)\1$/, '$2');
}

function load({ loop, paint, cwd }: Prompt, path: string): string[] {
  const { recordings } = readRecordings(path, cwd);
  const own = recordings.find(({ machine }) => machine && bareName(machine) === bareName(loop.system.name));
  const recording = own ?? recordings[0];
  if (recording.resumesIn !== undefined)
    throw new Failure('The witness leaves out its first steps, so no run can go on from it. Use `poly try --replay`.');
  const lines = replayLines(replay(loop, recording), paint);
  return [...lines, ...overview(loop.system, loop.shown(), paint)];
}

/** Null to leave. Throws `UsageError` for a line that means nothing, and `Failure` for a file that fails. */
export function respond(prompt: Prompt, typed: string): string[] | null {
  const { loop, paint, cwd } = prompt;
  const line = typed.trim();
  if (/^($|#|\/\/)/.test(line)) return [];
  const [word] = line.split(/\s/);
  const rest = line.slice(word.length).trim();
  // An action that shares a command's name is told apart by its brackets.
  const command = rest.startsWith('(') ? '' : (SYNONYMS.get(word) ?? word);
  switch (command) {
    case 'quit':
      return null;
    case 'help':
      return HELP.map(([usage, meaning]) => `  ${paint(usage.padEnd(15), 'bold')}${paint(meaning)}`);
    case 'list':
    case 'why':
      return explain(prompt, command, rest);
    case 'state':
      return stateLines(loop.system, loop.shown().now, paint);
    case 'trace':
      return trace(prompt);
    case 'undo':
      return undo(prompt, rest);
    case 'reset':
      return ['Back at the start.', ...overview(loop.system, loop.reset(), paint)];
    case 'save':
      saveRun(savedRun(prompt), pathIn(command, rest), cwd);
      return [paint(`Saved ${showCount(loop.shown().now.length, 'step')} to ${pathIn(command, rest)}.`)];
    case 'load':
      return load(prompt, pathIn(command, rest));
    default:
      return act(prompt, line);
  }
}

const COMPLETIONS_MAX = 200;

/** The whole lines that the start of one could become. */
export function completions({ loop }: Prompt, start: string): string[] {
  const { system } = loop;
  const [asking = ''] = /^(list|why)\s+/.exec(start) ?? [];
  const names = system.inputs.map(({ instance, action }) => actionName(system, instance, action));
  const fitting = (lines: readonly string[]): string[] =>
    lines.map((line) => asking + line).filter((line) => line.startsWith(start));
  const steps = fitting(
    loop
      .shown()
      .enabled()
      .map((move) => showMove(system, move)),
  );
  // Names come first, and the values of one only once it is the only one left.
  const heads = [
    ...new Set([...fitting(asking ? names : [...COMMAND_NAMES, ...names]), ...steps.map((line) => line.split('(')[0])]),
  ];
  return (heads.length > 1 || steps.length === 0 ? heads : steps).slice(0, COMPLETIONS_MAX);
}
