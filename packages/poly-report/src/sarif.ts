// A result as SARIF 2.1.0, which code review tools show beside the lines that it is about.
import {
  type CheckResult,
  type Code,
  clipped,
  type Diagnostic,
  type Outline,
  printable,
  type Region,
  verdictOf,
  type Witness,
} from '@poly-lang/core';
import { EXPLANATIONS } from './explain/explanations.ts';
import { handlerOf, outlineOf } from './regions.ts';
import { endingsOf, openingOf, outcomesOf, UNSOLICITED } from './story.ts';

export interface SarifContext {
  readonly version: string;
  readonly outlines: readonly Outline[];
  /** The parts of a file's path from where the command was run. */
  readonly pathOf: (file: string) => readonly string[];
}

/** Review tools cut or refuse a longer flow, so it keeps its last steps. */
const FLOW_STEPS_MAX = 900;
const STEP_LENGTH_MAX = 1000;

const levelOf = (code: Code): string => (verdictOf(code) === 'INCONCLUSIVE' ? 'warning' : 'error');

/** SARIF reads `{0}` as a placeholder and `[a](b)` as a link. Not every viewer undoes an escape, so only those are escaped. */
function message(text: string): { text: string } {
  const braced = /\{\d+\}|\{\{|\}\}/.test(text) ? text.replace(/[{}]/g, '$&$&') : text;
  return { text: printable(braced.includes('](') ? braced.replace(/[\\[\]]/g, '\\$&') : braced) };
}

function location({ file, line, column, endLine, endColumn }: Region, { pathOf }: SarifContext): object {
  return {
    physicalLocation: {
      artifactLocation: { uri: pathOf(file).map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
      region: { startLine: line, startColumn: column, endLine, endColumn },
    },
  };
}

function codeFlow(diagnostic: Diagnostic, whole: Witness, context: SarifContext): object {
  const outline = outlineOf(context.outlines, diagnostic.machine, diagnostic.file);
  const { steps, loop = Number.POSITIVE_INFINITY, omitted = 0 } = whole;
  const from = Math.max(0, steps.length - FLOW_STEPS_MAX);
  const opening = openingOf({ ...whole, omitted: omitted + from });
  const told = steps.slice(from).map((step, at) => {
    const notes = [...(step.unsolicited ? [UNSOLICITED] : []), ...(from + at >= loop ? ['in the loop'] : [])];
    const what = [...outcomesOf(step), ...step.text.intents].join(', ');
    return {
      region: handlerOf(outline, step) ?? diagnostic,
      text: `${step.text.offer}: ${what}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`,
    };
  });
  const start = `${opening}${from === 0 ? ` { ${clipped(whole.initialText, STEP_LENGTH_MAX)} }` : ''}`;
  // One location for each step. A flow may not be empty, and a run of no steps is its first state.
  const places = told.length > 0 ? told : [{ region: outline?.region ?? diagnostic, text: start }];
  const locations = places.map(({ region, text }, at) => ({
    executionOrder: omitted + from + at + 1,
    location: { ...location(region, context), message: message(clipped(text, STEP_LENGTH_MAX)) },
  }));
  return { message: message(`${[start, ...endingsOf(whole)].join('. ')}.`), threadFlows: [{ locations }] };
}

function rule(code: Code): object {
  const { title, meaning, fix } = EXPLANATIONS[code];
  return {
    id: code,
    shortDescription: { text: title },
    fullDescription: { text: meaning },
    help: { text: `${fix} \`poly explain ${code}\` has an example.` },
    defaultConfiguration: { level: levelOf(code) },
  };
}

/** A run with no results reads as a proof, so whatever falls short of one is said. */
function notifications({ checked }: CheckResult): object[] {
  return checked
    .filter(({ complete }) => !complete)
    .map(({ name, sample }) => ({
      level: 'warning',
      message: message(
        `${name} was ${sample ? 'only sampled' : 'not checked to its end'}, so nothing is proved of it.`,
      ),
    }));
}

export function toSarif(result: CheckResult, context: SarifContext): object {
  const { verdict, diagnostics, assumptions, checked, set } = result;
  const codes = [...new Set(diagnostics.map(({ code }) => code))].sort();
  const results = diagnostics.map((diagnostic) => {
    const { code, subject, hint, machine, witness } = diagnostic;
    const logicalLocations = machine === undefined ? undefined : [{ fullyQualifiedName: machine }];
    return {
      ruleId: code,
      ruleIndex: codes.indexOf(code),
      level: levelOf(code),
      message: message(hint ? `${diagnostic.message}. Hint: ${hint}` : diagnostic.message),
      locations: [{ ...location(diagnostic, context), logicalLocations }],
      codeFlows: witness && [codeFlow(diagnostic, witness, context)],
      properties: { subject },
    };
  });
  const counts = checked.map(({ name, kind, states, transitions, complete, restsOn, sample }) => ({
    name,
    kind,
    states,
    transitions,
    complete,
    restsOn,
    sample,
  }));
  const run = {
    tool: { driver: { name: 'poly', version: context.version, rules: codes.map(rule) } },
    invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications(result) }],
    columnKind: 'unicodeCodePoints',
    results,
    properties: { verdict, set, checked: counts, assumptions: assumptions.map(({ file: _, ...rest }) => rest) },
  };
  return { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
}
