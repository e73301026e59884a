import { outlinesOf, type Program, readProgram, refuseUnknownSettings, survey } from '@poly-lang/check/survey';
import {
  bareName,
  type Diagnostic,
  didYouMean,
  EXIT_CODES,
  Failure,
  type Outline,
  type Source,
  type Survey,
  showCount,
  UsageError,
} from '@poly-lang/core';
import { readPrograms } from '@poly-lang/project/programs';
import { renderCheck } from '@poly-lang/report';
import { panelsOf, toDot, toMermaid } from '@poly-lang/report/diagram';
import { environmentFor } from '../environment.ts';
import type { CommandResult, Invocation, Runner } from './command.ts';
import { bytesFlag, countFlag, millisecondsFlag, settingsFlag, textFlag } from './flags.ts';

const DEFAULT_NODES_MAX = 100;

const NOTATIONS = new Map([
  ['mermaid', toMermaid],
  ['dot', toDot],
]);

interface Drawable extends Outline {
  readonly program: Program;
}

function notationOf(invocation: Invocation): { format: string; write: typeof toDot } {
  const format = textFlag(invocation, 'format')?.toLowerCase() ?? 'mermaid';
  const write = NOTATIONS.get(format);
  if (write) return { format, write };
  throw new UsageError(`\`--format\` takes mermaid or dot, not \`${invocation.options.format}\`.`);
}

/** A configuration can be far larger than its machines, so it is drawn only when it is named, or is all that there is. */
function chosen(all: readonly Drawable[], wanted: string | undefined): readonly Drawable[] {
  if (all.length === 0)
    throw new Failure('There is nothing to draw, because no machine is declared. Name a file that has one.');
  const machines = all.filter(({ kind }) => kind === 'machine');
  if (wanted === undefined) return machines.length > 0 ? machines : all;
  const exact = all.filter(({ name }) => name === wanted);
  const named = exact.length > 0 ? exact : all.filter(({ name }) => name.endsWith(`.${wanted}`));
  if (named.length === 1) return named;
  const listed = (drawables: readonly Drawable[]): string =>
    drawables.map(({ name, region }) => `${name} (${region.file})`).join(', ');
  if (named.length > 1)
    throw new UsageError(`\`${wanted}\` could be any of ${listed(named)}. Give its whole name, or only its file.`);
  const names = all.flatMap(({ name }) => [name, bareName(name)]);
  throw new UsageError(
    `There is no machine or configuration \`${wanted}\`; ${didYouMean(wanted, names) ?? `use one of: ${listed(all)}.`}`,
  );
}

function refusal(diagnostics: readonly Diagnostic[], sources: readonly Source[], color: boolean): CommandResult {
  const result = { verdict: 'REFUSED', diagnostics, checked: [], assumptions: [] } as const;
  return { exitCode: EXIT_CODES.REFUSED, json: result, text: () => renderCheck(result, sources, color) };
}

export const run: Runner = async (invocation) => {
  const { operands, cwd, color } = invocation;
  const { format, write } = notationOf(invocation);
  const wanted = textFlag(invocation, 'machine')?.normalize();
  const nodesMax = countFlag(invocation, 'max-nodes') ?? DEFAULT_NODES_MAX;
  const limits = {
    maxStates: countFlag(invocation, 'max-states'),
    maxMemoryBytes: bytesFlag(invocation, 'max-memory'),
    timeoutMs: millisecondsFlag(invocation, 'timeout'),
  };
  const set = settingsFlag(invocation);
  const sources = readPrograms(operands.length > 0 ? operands : ['.'], cwd).map((source) => ({ ...source, set }));
  refuseUnknownSettings(sources);
  const readings = sources.map(readProgram);
  const diagnostics = readings.flatMap((reading) => (Array.isArray(reading) ? reading : []));
  if (diagnostics.length > 0) return refusal(diagnostics, sources, color);
  const all = readings.flatMap((program) =>
    Array.isArray(program) ? [] : outlinesOf(program).map((outline) => ({ ...outline, program })),
  );
  const environment = environmentFor({
    ...limits,
    signal: invocation.signal,
    onProgress: ({ machine, states }) => invocation.onProgress(`${machine}: ${showCount(states, 'state')}`),
  });
  const surveys: Survey[] = [];
  for (const { program, name } of chosen(all, wanted)) {
    const found = await survey(program, name, { ...environment, nodesMax });
    if (!('conducts' in found)) return refusal([found], sources, color);
    if (found.conducts.length === 0 && found.stopped)
      throw new Failure(
        `The search of ${name} was stopped ${found.stopped}, before its first state. Raise that limit.`,
      );
    surveys.push(found);
  }

  const panels = panelsOf(surveys);
  const [text, complete] = [write(panels), panels.every(({ caveats }) => caveats.length === 0)];
  const diagrams = surveys.flatMap(({ name, kind, file, conducts }) =>
    conducts.map(({ name: instance, field, nodes, edges }) => ({
      name,
      file,
      ...(kind === 'configuration' && { instance }),
      field,
      nodes,
      edges,
    })),
  );
  return {
    exitCode: complete ? 0 : EXIT_CODES.INCONCLUSIVE,
    json: { format, text, complete, diagrams },
    text: () => text,
  };
};
