// Ask, check, send back. The checker alone decides when a draft is done.
import { spawn } from 'node:child_process';
import type { GradeProgress } from '@poly-lang/check/grade';
import type { Verdict } from '@poly-lang/core';
import { type DrafterPin, drafterTool, type LaunchRecord, launch, replyOf } from '@poly-lang/pins/launch';
import { type Checker, type Draft, type Grader, graded, isAtLeastAsGood, judge } from './draft.ts';
import { programIn } from './extract.ts';
import type { Objection } from './objections.ts';
import { type Brief, promptFor, type Repair } from './prompt.ts';
import type { Transcript } from './transcript.ts';

/** The keys are public: `--json` prints them. */
export interface Round {
  /** Null where there was no program to check. */
  readonly verdict: Verdict | null;
  readonly codes: readonly string[];
  readonly objections: readonly Objection[];
  /** The share of its mutants that are caught, in per cent. Null if it was not graded. */
  readonly score: number | null;
}

export interface Drafting {
  readonly best: { readonly draft: Draft; readonly round: number } | null;
  readonly rounds: readonly Round[];
  readonly launches: readonly LaunchRecord[];
  /** Why the rounds ended early, if they did. */
  readonly failure: string | null;
}

export interface DraftingOptions {
  readonly drafter: DrafterPin;
  readonly roundsMax: number;
  readonly checker: Checker;
  readonly grader: Grader;
  readonly signal: AbortSignal;
  readonly onProgress: (line: string) => void;
}

export async function draftInRounds(brief: Brief, transcript: Transcript, options: DraftingOptions): Promise<Drafting> {
  const { drafter, roundsMax, checker, grader, signal } = options;
  const rounds: Round[] = [];
  const launches: LaunchRecord[] = [];
  let best: Drafting['best'] = null;
  let repair: Repair = { draft: undefined, replyHadNoProgram: false, broken: [] };
  for (let round = 1; round <= roundsMax && repair.draft?.verdict !== 'CLEAN'; round++) {
    options.onProgress(`round ${round} of ${roundsMax}: waiting for the drafter`);
    const prompt = promptFor(brief, repair);
    transcript.prompt(round, prompt);
    const launched = await launch(drafterTool(drafter), [prompt], { spawn, signal });
    const reply = replyOf(launched, drafter.reply);
    launches.push(launched.record);
    transcript.reply(launched, reply);
    if (!reply.ok) return { best, rounds, launches, failure: reply.message };

    options.onProgress(`round ${round} of ${roundsMax}: checking the draft`);
    const text = programIn(reply.text, prompt);
    const checked = text === undefined ? undefined : await judge(text, repair.broken, checker);
    const onMutant = ({ mutant, mutants }: GradeProgress): void =>
      options.onProgress(`round ${round} of ${roundsMax}: grading the draft, mutant ${mutant} of ${mutants}`);
    const draft = checked && (await graded(checked, checker, grader, onMutant));
    transcript.check(draft);
    const codes = [...new Set(draft?.result.diagnostics.map(({ code }) => code))];
    const score = draft?.grading?.result.score ?? null;
    rounds.push({ verdict: draft?.verdict ?? null, codes, objections: draft?.objections ?? [], score });
    if (draft && (!best || isAtLeastAsGood(draft, best.draft))) best = { draft, round };
    if (signal.aborted) return { best, rounds, launches, failure: 'Interrupted, so no more drafts were asked for.' };
    const broken = [...repair.broken, ...(draft?.newlyBroken ?? [])];
    repair = { draft: draft ?? repair.draft, replyHadNoProgram: !draft, broken };
  }
  return { best, rounds, launches, failure: null };
}
