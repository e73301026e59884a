// A policy that nobody has admitted, checked and lowered as a build would, in place of the one that its module has.
import { basename, resolve } from 'node:path';
import { checkForBuild } from '@poly-lang/check/build';
import { type CheckResult, Failure, isPolicyFile, partnerOf, type Source, showPath } from '@poly-lang/core';
import { parse } from '@poly-lang/lang';
import { decode } from '@poly-lang/project';
import { environmentFor } from '../environment.ts';
import type { CheckOptions } from '../options.ts';
import { readIfThere } from './disk.ts';
import { type BuiltPolicy, builtPolicies } from './policies.ts';
import { type ProjectSource, readProjectSources, sourcesAmong } from './sources.ts';

/** With `text`, `file` is only the name that diagnostics carry. */
export interface CandidatePolicy {
  readonly file: string;
  readonly text?: string;
}

export interface CheckedCandidate {
  readonly result: CheckResult;
  /** Those that `result` speaks of, for `renderCheck`. */
  readonly sources: readonly Source[];
  /** Empty if the verdict is `REFUSED`. */
  readonly policies: readonly BuiltPolicy[];
}

function moduleOf({ text }: Source): { readonly name: string; readonly scope?: string } | null {
  const parsed = parse(text);
  if (!parsed.ok) return null;
  const { path, decls } = parsed.module;
  return {
    name: showPath(path),
    scope: decls.find((it) => it.kind === 'policy')?.scope.value,
  };
}

/** Where no module fits its scope, any program will do to have that told as an error. */
function governedBy(candidate: Source, sources: readonly ProjectSource[]): ProjectSource {
  const programs = sources.filter(({ file }) => !isPolicyFile(file));
  const scope = moduleOf(candidate)?.scope;
  const fitting = programs.filter((program) => moduleOf(program)?.name === scope);
  const namesake = basename(candidate.file).replace(/\.policy\.poly$/i, '.poly');
  const among = fitting.length > 0 ? fitting : programs;
  const program = among.find(({ file }) => basename(file) === namesake) ?? among.at(0);
  if (program) return program;
  throw new Failure(`The project has no program for ${candidate.file} to govern.`);
}

/** `project` is its root, or the files of an admitted build. Throws `Failure` if a file cannot be read. */
export async function checkCandidatePolicy(
  project: string | ReadonlyMap<string, Uint8Array>,
  { file, text }: CandidatePolicy,
  options: Omit<CheckOptions, 'set' | 'sample'> & { readonly cwd?: string } = {},
): Promise<CheckedCandidate> {
  const bytes = text === undefined ? readIfThere(resolve(options.cwd ?? '.', file)) : Buffer.from(text);
  if (!bytes) throw new Failure(`Cannot read ${file}: there is no such file. Check the path.`);
  const candidate = { file, ...decode(bytes) };
  const program = governedBy(
    candidate,
    typeof project === 'string' ? readProjectSources(project) : sourcesAmong(project),
  );
  const beside = partnerOf(program.file);
  const { result, sources } = await checkForBuild([program, { ...candidate, file: beside }], environmentFor(options));
  const renamed = <Each extends { file: string }>(each: Each): Each =>
    each.file === beside ? { ...each, file } : each;
  return {
    result: { ...result, diagnostics: result.diagnostics.map(renamed), checked: result.checked.map(renamed) },
    sources: [program, candidate],
    policies:
      result.verdict === 'REFUSED'
        ? []
        : builtPolicies(sources.map((each) => ({ ...each, input: renamed(each.input) }))),
  };
}
