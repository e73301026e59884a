import { type Diagnostic, locator, type Region, type Source, type Span } from '@poly-lang/core';
import type { Analysis } from '@poly-lang/lang';
import { analyzeInput, type Input } from '../check-sources.ts';

export type Program = Extract<Analysis, { ok: true }> & { readonly input: Input };

/** The errors, if the source is refused. */
export function readProgram(input: Input): Program | Diagnostic[] {
  const analysis = analyzeInput(input);
  return analysis.ok ? { ...analysis, input } : analysis.problems.map(locator(input));
}

export function regionsIn(source: Source): (span: Span) => Region {
  const locate = locator(source);
  return (span) => {
    const { file, line, column, endLine, endColumn } = locate({ code: 'PL0001', message: '', span });
    return { file, line, column, endLine, endColumn };
  };
}
