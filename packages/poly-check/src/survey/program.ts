import { type Diagnostic, locator, type Region, type Source, type Span } from '@poly-lang/core';
import { type Analysis, analyze } from '@poly-lang/lang';
import type { Input } from '../check-sources.ts';

export type Program = Extract<Analysis, { ok: true }> & { readonly input: Input };

/** The errors, if the source is refused. */
export function readProgram(input: Input): Program | Diagnostic[] {
  const analysis = input.problem ? ({ ok: false, problems: [input.problem] } as const) : analyze(input.text, input);
  return analysis.ok ? { ...analysis, input } : analysis.problems.map(locator(input));
}

export function regionsIn(source: Source): (span: Span) => Region {
  const locate = locator(source);
  return (span) => {
    const { file, line, column, endLine, endColumn } = locate({ code: 'PL0001', message: '', span });
    return { file, line, column, endLine, endColumn };
  };
}
