// A build's own sources, as its certificate binds them. The project's folder may have moved on.
import { Failure, type Source } from '@poly-lang/core';
import { analyze } from '@poly-lang/lang';
import { decode } from '@poly-lang/project';
import type { Certified } from '@poly-lang/trust';

export type Analysed = Extract<ReturnType<typeof analyze>, { ok: true }>;

export const isProgram = (path: string): boolean => /(?<!\.policy)\.poly$/i.test(path);

export const boundSources = ({ files }: Certified): Source[] =>
  [...files].filter(([path]) => isProgram(path)).map(([path, bytes]) => ({ file: path, ...decode(bytes) }));

export function analyseBound(build: Certified, file: string): Analysed {
  const sources = boundSources(build);
  const source = sources.find((each) => each.file === file);
  const analysis = source && analyze(source.text, { neighbours: () => sources });
  if (analysis?.ok) return analysis;
  const why = analysis?.problems[0].message ?? 'it is not bound';
  throw new Failure(
    `This Poly cannot read ${file} of build ${build.digest.slice(0, 12)}: ${why}. Use the Poly that admitted it.`,
  );
}
