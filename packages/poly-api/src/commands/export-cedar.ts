import { analyzeInput, gather } from '@poly-lang/check';
import { EXIT_CODES, Failure, printable } from '@poly-lang/core';
import { withHints } from '@poly-lang/lang/hints';
import { readSources } from '@poly-lang/project';
import { renderCheck } from '@poly-lang/report';
import type { Runner } from './command.ts';
import { pair } from './policy-check.ts';

export const run: Runner = async ({ operands, cwd, mayRead, color }) => {
  const path = operands[0] ?? '.';
  const sources = readSources([path], cwd, mayRead);
  const concerned = pair(sources).flatMap((input) => (input.analyzed ? { input, analysis: analyzeInput(input) } : []));
  if (concerned.length === 0)
    throw new Failure(`There is no policy at ${path}. A file \`x.policy.poly\` governs the \`x.poly\` beside it.`);
  const refused = concerned.filter(({ analysis }) => !analysis.ok);
  if (refused.length > 0) {
    const examined = refused.map(({ input, analysis }) => ({
      input,
      problems: withHints(input.text, analysis.problems),
      results: [],
    }));
    const result = gather(examined, false);
    return { exitCode: EXIT_CODES.REFUSED, json: result, text: () => renderCheck(result, sources, color) };
  }
  const policies = concerned.flatMap(({ input: { file }, analysis }) =>
    (analysis.policies?.lowered ?? []).map(({ plan: { name, scope }, text }) => ({ name, scope, file, cedar: text })),
  );
  const lines = policies.flatMap(({ cedar }) => cedar.split('\n'));
  return { exitCode: 0, json: { policies }, text: () => lines.map(printable).join('\n').trimEnd() };
};
