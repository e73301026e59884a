// `poly build`, `poly admit` and `poly accept`.
import { EXIT_CODES, showCount } from '@poly-lang/core';
import { shellWord } from '@poly-lang/pins/text';
import { type Paint, painter, renderCheck } from '@poly-lang/report';
import { acceptObjections, admitProject, buildProject, type Outcome } from '../admission/admit.ts';
import { canBeAccepted } from '../admission/compile.ts';
import type { BuildResult } from '../admission/results.ts';
import { admissionFlags } from './admission-flags.ts';
import type { CommandResult, Invocation, Runner } from './command.ts';
import { textFlag } from './flags.ts';

const OBJECTION_ID = /^(PL\d{4}|gone|changed|service|once-per):/;

interface Ending {
  readonly dir: string;
  /** As in `NOT ADMITTED`. */
  readonly verb: 'BUILT' | 'ADMITTED' | 'READY';
  /** What to say where nothing is in the way. */
  readonly success: string;
}

function objectionLines({ objections }: BuildResult, paint: Paint): string[] {
  return objections.flatMap(({ id, message, accepted }) => [
    `  ${accepted ? paint('accepted', 'green') : paint('open    ', 'red')}  ${paint(id, 'bold')}`,
    `            ${paint(message)}`,
    ...(accepted ? [`            ${paint(`${accepted.by}: ${accepted.reason}`, 'faint')}`] : []),
  ]);
}

function whyBlocked({ digest, diagnostics, objections }: BuildResult, dir: string, dev: boolean): string | null {
  if (digest === null) {
    const codes = new Set(diagnostics.filter((each) => !canBeAccepted(each)).map(({ code }) => code));
    return `${[...codes].join(', ')} cannot be accepted. Mend what is shown above.`;
  }
  const open = objections.filter(({ accepted }) => accepted === null);
  if (open.length === 0) return null;
  const command = `poly accept ${[dir, open[0].id].map(shellWord).join(' ')} --reason "…"${dev ? ' --dev' : ''}`;
  return `${showCount(open.length, 'objection')} open. Mend each, or have a person accept it: ${command}`;
}

function present(invocation: Invocation, { result, sources }: Outcome<BuildResult>, ending: Ending): CommandResult {
  const paint = painter(invocation.color);
  const blocked = whyBlocked(result, ending.dir, invocation.options.dev === true);
  const last = blocked
    ? `${paint(`NOT ${ending.verb}`, 'red')}  ${paint(blocked)}`
    : `${paint(ending.verb, 'green')}  ${paint(ending.success)}`;
  const parts = (): string[] => [
    renderCheck(result, sources, invocation.color),
    objectionLines(result, paint).join('\n'),
    result.notes.map((note) => `${paint('note', 'yellow')}  ${paint(note)}`).join('\n'),
    last,
  ];
  const exitCode = blocked ? EXIT_CODES[result.verdict] || EXIT_CODES.FINDINGS : 0;
  return { exitCode, json: result, text: () => parts().filter(Boolean).join('\n\n') };
}

const short = ({ digest }: BuildResult): string => `build ${digest?.slice(0, 12)}`;

export const runBuild: Runner = async (invocation) => {
  const [dir = '.'] = invocation.operands;
  const outcome = await buildProject(dir, admissionFlags(invocation));
  const success = `${short(outcome.result)} is in build/. It runs once a person has signed it, with \`poly admit\`.`;
  return present(invocation, outcome, { dir, verb: 'BUILT', success });
};

export const runAdmit: Runner = async (invocation) => {
  const [dir = '.'] = invocation.operands;
  const outcome = await admitProject(dir, admissionFlags(invocation));
  const { signedBy } = outcome.result;
  const success =
    signedBy === 'dev'
      ? `${short(outcome.result)}, signed with a development key. It runs only with \`--dev\`.`
      : `${short(outcome.result)}, signed by ${signedBy}. Commit poly.cert and build/ with the sources.`;
  return present(invocation, outcome, { dir, verb: 'ADMITTED', success });
};

export const runAccept: Runner = async (invocation) => {
  const { operands } = invocation;
  const [dir, ...ids] = operands.length === 0 || OBJECTION_ID.test(operands[0]) ? ['.', ...operands] : operands;
  const reason = textFlag(invocation, 'reason') ?? '';
  const outcome = await acceptObjections(dir, { ...admissionFlags(invocation), ids, reason });
  const success = `No objection to ${short(outcome.result)} is open. \`poly admit\` signs it.`;
  const presented = present(invocation, outcome, { dir, verb: 'READY', success });
  // What was asked for is done, even if other objections are still open.
  return ids.length > 0 && outcome.result.digest !== null ? { ...presented, exitCode: 0 } : presented;
};
