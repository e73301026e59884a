// A drafter remembers nothing between rounds, so each prompt holds all that it needs.
import { codeBlock } from '@poly-lang/core';
import type { Draft } from './draft.ts';
import { GUIDE } from './guide.ts';
import type { StatedProperty } from './properties.ts';
import type { Seed } from './seeds.ts';

const REPORT_LENGTH_MAX = 12_000;

const TERMS = `Reply with one whole program, in one code block that opens with \`\`\`poly.
State each promise of the description as a property, under a one-line comment that says in plain words what it is for.
A program with no property is not accepted. Once the checker has broken a property it must stay as it is, with the constants and functions
that it reads, so word each with care.`;

const SURVIVORS = `The draft was then broken in small ways, and its properties had to notice each of these mutants. For each one below they did not.
Add or strengthen properties so that a mutant's last step breaks one, where the description would call that step wrong. Each must be true of the
original. Do not take behaviour out of the machine to raise the share. No property can see a timer or a caller's claims, so leave those mutants.`;

export interface Brief {
  readonly description: string;
  readonly examples: readonly Seed[];
}

export interface Repair {
  /** The last that was written. */
  readonly draft: Draft | undefined;
  readonly replyHadNoProgram: boolean;
  readonly broken: readonly StatedProperty[];
}

const clipped = (report: string): string =>
  report.length > REPORT_LENGTH_MAX ? `${report.slice(0, REPORT_LENGTH_MAX)}\n(cut short)` : report;

function repairSections({ draft, replyHadNoProgram, broken }: Repair): string[] {
  const sections: string[] = [];
  if (draft) {
    sections.push('# Your last draft', codeBlock(draft.text, 'poly'));
    sections.push('# What the checker said', codeBlock(clipped(draft.report)));
    sections.push(...draft.objections.map(({ message }) => `Not accepted: ${message}`));
    if (draft.grading) sections.push('# What the properties miss', SURVIVORS, codeBlock(clipped(draft.grading.report)));
  }
  if (broken.length > 0) {
    sections.push(
      draft?.grading
        ? 'The checker broke these in earlier drafts. Keep each word for word, or add to it with `&&`:'
        : 'The checker has broken these. Keep each word for word, its fairness too, whatever a hint says, and change the machine until it holds:',
    );
    const definitions = new Set(broken.flatMap((property) => property.definitions));
    sections.push(codeBlock([...definitions, ...broken.map(({ text }) => text)].join('\n')));
  }
  if (replyHadNoProgram) sections.push('Your last reply held no program. A program starts with `module` and its name.');
  return sections;
}

export function promptFor({ description, examples }: Brief, repair: Repair): string {
  const sections = [
    '# The language',
    GUIDE,
    '# Programs that check CLEAN',
    ...examples.map(({ program }) => codeBlock(program, 'poly')),
    '# What the program should do',
    codeBlock(description),
    ...repairSections(repair),
    '# Your task',
    `${repair.draft ? 'Repair the draft.' : 'Write the program.'} ${TERMS}`,
  ];
  return `${sections.join('\n\n')}\n`;
}
