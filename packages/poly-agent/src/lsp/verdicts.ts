// What the check has found, as an editor shows it.
import { problemsOf } from '@poly-lang/check';
import { type Problem, showCount, verdictOf, type Witness } from '@poly-lang/core';
import type { Declared } from '@poly-lang/lang/symbols';
import { painter, renderWitness } from '@poly-lang/report';
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import type { Standing } from '../live/graph.ts';
import { rangesIn } from './workspace.ts';

const showWitness = (witness: Witness): string => renderWitness(witness, undefined, painter(false)).join('\n');

function explained({ message, witness, hint }: Problem): string {
  return [message, witness && showWitness(witness), hint && `hint: ${hint}`].filter(Boolean).join('\n');
}

export function diagnosticsOf(standing: Standing): Diagnostic[] {
  const rangeOf = rangesIn(standing.input);
  return problemsOf(standing).map((problem) => ({
    range: rangeOf(problem.span),
    severity: verdictOf(problem.code) === 'INCONCLUSIVE' ? DiagnosticSeverity.Warning : DiagnosticSeverity.Error,
    source: 'poly',
    code: problem.code,
    message: explained(problem),
  }));
}

export interface Verdict {
  readonly title: string;
  /** Its witness, or why there is no verdict. */
  readonly detail?: string;
}

/** Of a property, or of the machine, configuration or policy that has some. Undefined for any other symbol. */
export function verdictOn(symbol: Declared, standing: Standing | undefined): Verdict | undefined {
  const subject = symbol.kind === 'property' ? symbol.owner : symbol;
  if (!standing || !subject || !['machine', 'configuration', 'policy'].includes(subject.kind)) return undefined;
  const name = `${subject.owner?.name}.${subject.name}`;
  if (standing.waiting.includes(name)) return { title: 'checking…' };
  const result = standing.results.find((each) => each.name === name);
  if (!result?.checked) return { title: 'not checked', detail: 'Mend the errors first.' };
  const { states, transitions, complete, properties } = result.checked;
  if (symbol === subject)
    return {
      title: `${showCount(states, 'state')}, ${showCount(transitions, 'transition')}${complete ? '' : ', stopped early'}`,
    };

  const property = properties.find((each) => each.name === symbol.name);
  if (!property) return undefined;
  const isAbout = ({ subject, span }: Problem): boolean =>
    subject === symbol.name && span.start <= symbol.span.start && symbol.span.end <= span.end;
  const problem =
    result.problems.find(isAbout) ??
    result.problems.find(({ code }) => code === 'PL3903' && property.status === 'unknown');
  const witness = problem?.witness ?? property.witness;
  const length = witness && showCount(witness.steps.length + (witness.omitted ?? 0), 'step');
  return {
    title: length ? `${property.status}, ${problem ? 'in' : 'reached in'} ${length}` : property.status,
    detail: problem ? explained(problem) : witness && showWitness(witness),
  };
}
