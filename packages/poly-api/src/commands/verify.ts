import { EXIT_CODES, showCount } from '@poly-lang/core';
import { type Paint, painter, VERDICT_STYLES } from '@poly-lang/report';
import type { VerifyResult } from '../admission/results.ts';
import { verifyProject } from '../admission/verify.ts';
import { admissionFlags } from './admission-flags.ts';
import type { Runner } from './command.ts';

/** The rest are the check's own limits, which `poly check` shows. */
const SHOWN_ASSUMPTIONS = ['K17', 'K18', 'host', 'clock', 'wiring'];

function render({ verdict, verified, rebuilt, problems, certificate }: VerifyResult, paint: Paint): string {
  const word = paint(verified ? 'VERIFIED' : 'NOT VERIFIED', VERDICT_STYLES[verdict]);
  if (!verified || !certificate) {
    const advice = certificate && verdict === 'FINDINGS' ? ' Put back what was admitted, or run `poly admit`.' : '';
    return [
      ...problems.map(({ message }) => paint(message)),
      '',
      `${word}  ${showCount(problems.length, 'problem')}.${advice}`,
    ].join('\n');
  }
  const { project, digest, signedBy, poly, files, assumptions, acceptances } = certificate;
  const assumed = assumptions
    .filter(({ kind }) => SHOWN_ASSUMPTIONS.includes(kind))
    .map(({ kind, message }) => (kind.startsWith('K') ? `${kind}: ${message}` : message));
  return [
    `${paint(project, 'bold')}: build ${digest.slice(0, 12)}, admitted by ${paint(signedBy)} with Poly ${paint(poly)}`,
    ...[...new Set(assumed)].map((text) => `  ${paint('assumes ', 'faint')}  ${paint(text)}`),
    ...acceptances.map(
      ({ id, accepted }) =>
        `  ${paint('accepted', 'yellow')}  ${paint(`${id}, by ${accepted?.by}: ${accepted?.reason}`)}`,
    ),
    '',
    `${word}  ${showCount(files.length, 'file')} as admitted${rebuilt ? ', and a fresh build gives the same bytes' : ''}`,
  ].join('\n');
}

export const run: Runner = async (invocation) => {
  const [dir = '.'] = invocation.operands;
  const result = await verifyProject(dir, {
    ...admissionFlags(invocation),
    rebuild: invocation.options.rebuild === true,
  });
  return { exitCode: EXIT_CODES[result.verdict], json: result, text: () => render(result, painter(invocation.color)) };
};
