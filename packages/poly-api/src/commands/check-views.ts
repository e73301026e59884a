// `poly check --html` and `--sarif`. Neither changes the verdict or the exit code.
import { relative, resolve, sep } from 'node:path';
import { type Environment, type Input, withPolicies } from '@poly-lang/check';
import { outlinesOf, type Program, readProgram, survey } from '@poly-lang/check/survey';
import { type CheckResult, type Outline, printable, type Source, type Survey, UsageError } from '@poly-lang/core';
import { renderPage } from '@poly-lang/report/page';
import { toSarif } from '@poly-lang/report/sarif';
import manifest from '../../package.json' with { type: 'json' };
import type { CommandResult, Invocation } from './command.ts';
import { textFlag } from './flags.ts';
import { refuseBadPageFile, writePageFile } from './page-file.ts';

export interface Checking {
  readonly result: CheckResult;
  readonly sources: readonly Input[];
  readonly invocation: Invocation;
  readonly environment: () => Environment;
}

/** A space that was too large to check is too large to count, so its page counts only this much of it. */
const UNFINISHED_STATES_MAX = 100_000;

/** Before the check, so that a long one is not spent on an output that cannot be had. */
export function refuseBadViews(invocation: Invocation): void {
  if (invocation.options.sarif && invocation.options.json)
    throw new UsageError('`--sarif` and `--json` both print the result. Pass one of them.');
  const file = textFlag(invocation, 'html');
  if (file !== undefined) refuseBadPageFile(file, invocation.cwd);
}

async function surveysOf(
  { checked }: CheckResult,
  programs: readonly Program[],
  environment: Environment,
): Promise<Survey[]> {
  const surveys: Survey[] = [];
  for (const { name, kind, file, states, complete } of checked) {
    const program = programs.find(({ input }) => input.file === file);
    if (!program || states === 0 || kind === 'policy') continue;
    const maxStates = Math.min(
      environment.limits.maxStates,
      complete ? Number.POSITIVE_INFINITY : UNFINISHED_STATES_MAX,
    );
    const limits = { ...environment.limits, maxStates };
    const found = await survey(program, name, { ...environment, limits, nodesMax: 0 });
    if ('conducts' in found) surveys.push(found);
  }
  return surveys;
}

/** A file that is both checked and used has one name, however its path was typed. */
function namedAlike(sources: readonly Input[], cwd: string): Input[] {
  const names = new Map(sources.map(({ file }) => [resolve(cwd, file), file]));
  const renamed = (source: Source): Source => ({
    ...source,
    file: names.get(resolve(cwd, source.file)) ?? source.file,
  });
  return sources.map((source) => ({ ...source, neighbours: () => source.neighbours?.().map(renamed) ?? [] }));
}

/** A configuration's steps may run in files that were not themselves checked. */
function withUsedFiles(sources: readonly Input[], outlines: readonly Outline[]): Source[] {
  const missing = new Set(outlines.flatMap(({ handlers }) => [...handlers.values()].map(({ file }) => file)));
  for (const { file } of sources) missing.delete(file);
  const used = sources.flatMap(({ neighbours }) =>
    (missing.size > 0 ? (neighbours?.() ?? []) : []).filter(({ file }) => missing.delete(file)),
  );
  return [...sources, ...used];
}

/** `plain` is what the check gives without these options. */
export async function withViews(plain: CommandResult, checking: Checking): Promise<CommandResult> {
  const { result, invocation, environment } = checking;
  const { cwd, options } = invocation;
  const sources = await withPolicies(namedAlike(checking.sources, cwd), environment());
  const { version } = manifest;
  const programs = sources.map(readProgram).filter((each): each is Program => !Array.isArray(each));
  const outlines = programs.flatMap(outlinesOf);
  const file = textFlag(invocation, 'html');
  if (file !== undefined) {
    const surveys = await surveysOf(result, programs, environment());
    const page = renderPage(result, { version, sources: withUsedFiles(sources, outlines), outlines, surveys });
    writePageFile(file, cwd, page, `The verdict was ${result.verdict}.`);
    if (!options.sarif) return { ...plain, text: () => `${plain.text()}\n\nThe page is in ${printable(file)}` };
  }
  const pathOf = (path: string): string[] => relative(cwd, resolve(cwd, path)).split(sep);
  const log = toSarif(result, { version, outlines, pathOf });
  return { ...plain, text: () => JSON.stringify(log, null, 2).replace(/[^\n -~]+/g, printable) };
}
