// docs/diagnostics.md. `node tools/run.js diagnostics` writes it.
import { LIMITS, PROBLEMS_MAX, showNumber } from '@poly-lang/core';
import { GROUPS, type Group } from './explain.ts';
import { EXPLANATIONS, type Topic } from './explanations.ts';

const OPENING = `# Diagnostics

<!-- Written by \`node tools/run.js diagnostics\` from packages/poly-report/src/explain. Edit it there. -->

A code never changes its meaning. The verdict is the first of \`REFUSED\`, \`FINDINGS\` and \`INCONCLUSIVE\` that any diagnostic calls for,
and otherwise \`CLEAN\`, or \`UNDERPOWERED\` after \`--sample\`. [language.md](language.md) has the rules, and [check.md](check.md) the output.

\`poly explain CODE\` prints an entry of this page. In each example, the program with the \`-\` lines gives the code, and the one with the
\`+\` lines is \`CLEAN\`.`;

const SECTIONS: Readonly<Record<Group, string>> = {
  REFUSED: `## Refused\n\nA refused file is not searched. Up to ${PROBLEMS_MAX} errors of a file are reported in one run; types are checked once the syntax is right.`,
  FINDINGS:
    '## Findings\n\nThe program is valid, and breaks one of its properties or a rule that every program must keep.',
  INCONCLUSIVE: '## Inconclusive\n\nA part of the check did not run, or proves nothing.',
  ASSUMPTION: '## Assumptions\n\nThese change no verdict. They say what it takes on trust.',
};

const LIMIT_NAMES: Readonly<Record<keyof typeof LIMITS, string>> = {
  fileBytes: 'Bytes in a file',
  nesting: 'Levels of expressions, blocks and `else if`; each operator of a chain is one',
  typeNesting: 'Levels of a type',
  valueParts: "Scalars and compounds in one value, in the state, or in one action's parameters",
  unrolledSize: 'Statements, expressions and parts of types in a machine, with every `for` and quantifier unrolled',
  offers: 'Steps offered in one state',
  offerParts: 'Scalars and compounds in the data of those steps',
  workPerState: 'Those steps times the unrolled size of what each runs',
  matchCases: "Cases examined to decide that a machine's `match` statements are exhaustive",
};

/** Aligned, as the formatter would leave it. */
function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((cells) => cells[column].length)));
  return [head, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

function entry(code: Topic): string[] {
  const { title, meaning, fix, example, options, governs } = EXPLANATIONS[code];
  const shown = example === null ? [] : [...(options ? [`With \`${options}\`:`] : []), `\`\`\`diff${example}\n\`\`\``];
  const program = governs ? [`\`\`\`diff${governs}\n\`\`\``, 'And the policy beside it:'] : [];
  return [`### ${code}`, `**${title}.** ${meaning}`, fix, ...program, ...shown];
}

export function renderManual(): string {
  const sections = (Object.keys(GROUPS) as Group[]).flatMap((group) => [
    SECTIONS[group],
    table(
      ['Code', 'Means'],
      GROUPS[group].map((code) => [`[\`${code}\`](#${code.toLowerCase()})`, EXPLANATIONS[code].title]),
    ),
  ]);
  const limits = (Object.keys(LIMITS) as (keyof typeof LIMITS)[]).map((key) => [
    LIMIT_NAMES[key],
    showNumber(LIMITS[key]),
  ]);
  return `${[
    OPENING,
    ...sections,
    '## Limits\n\nPast any of these a program is refused with `PL0902` before any search.',
    table(['What', 'Limit'], limits),
    '## Each code',
    ...Object.values(GROUPS).flat().flatMap(entry),
  ].join('\n\n')}\n`;
}
