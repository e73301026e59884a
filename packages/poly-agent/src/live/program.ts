// All the text that the analysis of one file depends on, as plain data, which can be compared and sent to a thread.
import { pairPolicies } from '@poly-lang/api/checking';
import { analyzeInput, type Input } from '@poly-lang/check';
import { isPolicyFile, type Problem, type Source, stemOf } from '@poly-lang/core';
import { withHints } from '@poly-lang/lang/hints';

export type Text = Source & { readonly problem?: Problem };

export interface Program {
  readonly file: string;
  /** The file, with its policy or the program that it governs. */
  readonly members: readonly (Text & { readonly neighbours: readonly Text[] })[];
}

const arePartners = (a: string, b: string): boolean => (isPolicyFile(a) || isPolicyFile(b)) && stemOf(a) === stemOf(b);

const textOf = ({ file, text, problem }: Text): Text => ({ file, text, problem });

export function programOf(input: Input, inputs: readonly Input[]): Program {
  const members = inputs
    .filter((each) => each === input || arePartners(each.file, input.file))
    // Only a file that has a `use` depends on its neighbours.
    .map((each) => ({
      ...textOf(each),
      neighbours: /\buse\b/.test(each.text) ? (each.neighbours?.() ?? []).map(textOf) : [],
    }));
  return { file: input.file, members };
}

export function inputsOf({ members }: Program, set?: Input['set']): Input[] {
  return members.map((member) => ({ ...member, set, neighbours: () => member.neighbours }));
}

export const positionOf = ({ file, members }: Program): number => members.findIndex((member) => member.file === file);

export function analysisOf(program: Program, set?: Input['set']): ReturnType<typeof analyzeInput> {
  const input = pairPolicies(inputsOf(program, set))[positionOf(program)];
  const analysis = analyzeInput(input);
  return analysis.ok ? analysis : { ...analysis, problems: withHints(input.text, analysis.problems) };
}
