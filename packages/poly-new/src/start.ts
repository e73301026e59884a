// Starts a project, from the starter, a seed or the drafter. Nothing here admits a program.
import type { GradeResult } from '@poly-lang/check/grade';
import type { CheckResult, PropertyStatus, Source, Verdict } from '@poly-lang/core';
import type { LaunchRecord } from '@poly-lang/pins/launch';
import { type Checker, type Draft, judge } from './draft.ts';
import { DRAFTING, type Folder } from './folder.ts';
import type { Objection } from './objections.ts';
import { readmeFor } from './readme.ts';
import { type DraftingOptions, draftInRounds, type Round } from './rounds.ts';
import type { Seed } from './seeds.ts';
import { starterFor } from './starter.ts';
import { startTranscript } from './transcript.ts';

const EXAMPLES_SHOWN = 2;

export interface ProjectProperty {
  /** `module.Machine` or `module.configuration-name` */
  readonly machine: string;
  readonly name: string;
  readonly status: PropertyStatus;
  /** Its comment, or else its own text. */
  readonly purpose: string;
}

/** The keys are public: `--json` prints them. Paths are from the current folder. */
export interface NewReport {
  readonly format: 1;
  readonly verdict: Verdict;
  readonly drafted: boolean;
  readonly seed: string | null;
  readonly program: string | null;
  readonly files: readonly string[];
  readonly properties: readonly ProjectProperty[];
  readonly check: CheckResult | null;
  readonly grade: GradeResult | null;
  readonly transcript: string | null;
  readonly rounds: readonly Round[];
  readonly keptRound: number | null;
  /** Those of the last draft. */
  readonly objections: readonly Objection[];
  readonly launches: readonly LaunchRecord[];
  readonly failure: string | null;
}

export interface Started {
  readonly report: NewReport;
  readonly sources: readonly Source[];
}

function about(
  draft: Draft,
  program: string,
): Pick<NewReport, 'verdict' | 'program' | 'properties' | 'check' | 'grade'> {
  const { result, stated, verdict, grading } = draft;
  const properties = result.checked.flatMap(({ name: machine, properties }) =>
    properties.map(({ name, status }) => {
      const own = stated.find((each) => each.name === name && machine.endsWith(`.${each.owner.name.text}`));
      return { machine, name, status, purpose: own?.purpose ?? own?.text.replace(/\s+/g, ' ') ?? '' };
    }),
  );
  const moved = <Part>(parts: readonly Part[]): Part[] => parts.map((part) => ({ ...part, file: program }));
  const { diagnostics, checked, assumptions } = result;
  const check = {
    ...result,
    diagnostics: moved(diagnostics),
    checked: moved(checked),
    assumptions: moved(assumptions),
  };
  const grade = grading && {
    ...grading.result,
    files: moved(grading.result.files),
    properties: moved(grading.result.properties),
    mutants: moved(grading.result.mutants).map((mutant) => ({ ...mutant, caughtBy: moved(mutant.caughtBy) })),
    check,
  };
  return { verdict, program, properties, check, grade };
}

const NOTHING: NewReport = {
  format: 1,
  verdict: 'REFUSED',
  drafted: false,
  seed: null,
  program: null,
  files: [],
  properties: [],
  check: null,
  grade: null,
  transcript: null,
  rounds: [],
  keptRound: null,
  objections: [],
  launches: [],
  failure: null,
};

export async function startSmall(folder: Folder, folderName: string, checker: Checker): Promise<Started> {
  const { file, program: text } = starterFor(folderName);
  const program = folder.pathOf(folder.create(file, text));
  const draft = await judge(text, [], checker);
  return { report: { ...NOTHING, ...about(draft, program), files: [program] }, sources: [{ file: program, text }] };
}

/** A `description` is kept beside the seed, for when there is a drafter. */
export async function startFromSeed(
  folder: Folder,
  seed: Seed,
  checker: Checker,
  description?: string,
): Promise<Started> {
  const kept = description === undefined ? [] : [[`${DRAFTING}/description.txt`, `${description}\n`] as const];
  const paths = new Map(
    [...seed.files, ...kept].map(([file, text]) => [file, folder.pathOf(folder.create(file, text))]),
  );
  const program = paths.get(`${seed.name}.poly`) ?? '';
  const draft = await judge(seed.program, [], checker);
  return {
    report: { ...NOTHING, ...about(draft, program), seed: seed.name, files: [...paths.values()] },
    sources: [{ file: program, text: seed.program }],
  };
}

/** `seeds` are in the order in which to show them. */
export async function startFromDrafter(
  folder: Folder,
  description: string,
  seeds: readonly Seed[],
  options: DraftingOptions,
): Promise<Started> {
  const transcript = startTranscript(folder);
  const brief = { description, examples: seeds.slice(0, EXAMPLES_SHOWN) };
  const { best, ...drafting } = await draftInRounds(brief, transcript, options);
  const objections = drafting.rounds.findLast(({ verdict }) => verdict !== null)?.objections ?? [];
  const report = { ...NOTHING, ...drafting, objections, transcript: folder.pathOf(transcript.file) };
  if (!best) return { report, sources: [] };
  const { draft, round } = best;
  const seed = seeds.find(({ program }) => program === draft.text)?.name ?? null;
  const files = [
    folder.create(draft.file, draft.text),
    folder.create('README.md', readmeFor(description, draft, transcript.file)),
  ].map(folder.pathOf);
  return {
    report: { ...report, ...about(draft, files[0]), drafted: true, seed, files, keptRound: round },
    sources: [{ file: files[0], text: draft.text }],
  };
}
