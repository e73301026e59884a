// `poly check --watch`. Every change reads the sources as a plain check does, and the graph finds what is new.
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { limitsFlags, progressLine, settingsFlag } from '@poly-lang/api/checking';
import type { Invocation, Server } from '@poly-lang/api/commands';
import { gather, type Input, refuseUnknownSettings } from '@poly-lang/check';
import { clipped, EXIT_CODES, EXIT_FAILURE, Failure, printable, UsageError } from '@poly-lang/core';
import { readSources } from '@poly-lang/project';
import { painter, renderCheck, renderDiagnostics } from '@poly-lang/report';
import { watchFolders } from '../live/folders.ts';
import { createLiveCheck, type Standing } from '../live/graph.ts';
import { createSearcher } from '../live/searcher.ts';

const CLEAR_SCREEN = '\x1b[2J\x1b[3J\x1b[H';
const NAMES_LENGTH_MAX = 200;
/** A result that takes longer does not hold back what has been found already. */
const PATIENCE_MS = 500;

const listed = (names: readonly string[]): string => clipped(names.join(', '), NAMES_LENGTH_MAX) || 'nothing';

function refuseMisuse({ options, cwd }: Invocation, paths: readonly string[]): void {
  const view = ['html', 'sarif'].find((name) => options[name] !== undefined);
  if (view) throw new UsageError(`\`--${view}\` gives one result, and \`--watch\` many. Pass one of them.`);
  for (const path of paths) {
    // A path that is wrong from the start is a slip, and is told as a plain check tells it.
    if (!existsSync(resolve(cwd, path))) readSources([path], cwd);
    const stats = statSync(resolve(cwd, path));
    if (!stats.isFile() && !stats.isDirectory())
      throw new UsageError(`${path} cannot be watched. Name a plain file, or a folder.`);
  }
}

export const serve: Server = async (invocation) => {
  const { operands, options, cwd, color } = invocation;
  const paths = operands.length > 0 ? operands : ['.'];
  const settings = { limits: limitsFlags(invocation), set: settingsFlag(invocation) };
  refuseMisuse(invocation, paths);
  const isSampled = settings.limits.sample !== undefined;
  const isScreen = process.stdout.isTTY && process.env.TERM !== 'dumb' && !options.json;
  const paint = painter(color);
  let exitCode: number = EXIT_CODES.INCONCLUSIVE;
  let trouble: string | undefined;
  let isStale = false;
  let files: readonly string[] = [];
  let patience: NodeJS.Timeout | undefined;
  let shownSoFar = '';

  function show(json: object, text: () => string, note: string): void {
    invocation.onProgress('');
    const footer = paint(`${note}Watching for changes; Ctrl-C ends it.`, 'faint');
    if (options.json) process.stdout.write(`${JSON.stringify(json).replace(/[^ -~]+/g, printable)}\n`);
    else process.stdout.write(`${isScreen ? CLEAR_SCREEN : ''}${text()}\n\n${footer}\n${isScreen ? '' : '\n'}`);
  }

  function onSettled(standings: readonly Standing[], searched: readonly string[]): void {
    if (standings.length === 0) return;
    const result = gather(standings, isSampled);
    const sources = standings.map(({ input }) => input);
    [exitCode, isStale, shownSoFar] = [EXIT_CODES[result.verdict], false, ''];
    show({ ...result, searched }, () => renderCheck(result, sources, color), `Searched ${listed(searched)}. `);
  }

  /** With no verdict, since that needs every search. */
  function showSoFar(): void {
    patience = undefined;
    const standings = files.flatMap((file) => live.standingOf(file) ?? []);
    const waiting = standings.flatMap((each) => each.waiting);
    if (waiting.length === 0) return;
    const faulty = standings.filter((each) => [each, ...each.results].some(({ problems }) => problems.length > 0));
    const sources = standings.map(({ input }) => input);
    const found = faulty.length > 0 ? renderDiagnostics(gather(faulty, isSampled), sources, paint) : [];
    const text = [...found, `Still searching ${listed(waiting)}.`].join('\n\n');
    if (text !== shownSoFar) show({}, () => text, '');
    shownSoFar = text;
  }

  function showSoon(): void {
    if (!options.json) patience ??= setTimeout(showSoFar, PATIENCE_MS);
  }

  function onStanding({ waiting }: Standing): void {
    showSoon();
    if (waiting.length === 0 || isStale) return;
    [exitCode, isStale] = [EXIT_CODES.INCONCLUSIVE, true];
    // The last verdict is of a text that is gone.
    if (isScreen) process.stdout.write(`${CLEAR_SCREEN}${paint('Checking…', 'faint')}\n`);
  }

  const live = createLiveCheck(settings, createSearcher(settings), {
    onSettled,
    onStanding,
    onProgress: (progress) => invocation.onProgress(progressLine(progress, isSampled)),
  });

  function read(isFirst: boolean): Input[] {
    try {
      const inputs = readSources(paths, cwd).map((source) => ({ ...source, set: settings.set }));
      refuseUnknownSettings(inputs);
      trouble = undefined;
      return inputs;
    } catch (error) {
      if (!(error instanceof Failure || (error instanceof UsageError && !isFirst))) throw error;
      if (trouble !== error.message) show({ error: error.message }, () => paint(`poly: ${error.message}`, 'red'), '');
      [trouble, exitCode, isStale, shownSoFar] = [error.message, EXIT_FAILURE, false, ''];
      return [];
    }
  }

  function refresh(isFirst = false): void {
    folders.cover(paths.map((path) => resolve(cwd, path)));
    const inputs = read(isFirst);
    files = inputs.map(({ file }) => file);
    live.update(inputs);
    showSoon();
  }

  const folders = watchFolders(refresh);
  try {
    await new Promise((end) => {
      invocation.signal.addEventListener('abort', end);
      // As when the output went to `head`.
      process.stdout.once('error', end);
      refresh(true);
    });
    return exitCode;
  } finally {
    clearTimeout(patience);
    folders.close();
    live.close();
  }
};
