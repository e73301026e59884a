import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { canonicalJson, EXIT_CODES, Failure, showCount, UsageError } from '@poly-lang/core';
import { decodeText, namesIn, readJson, targetOf } from '@poly-lang/pins/files';
import { painter } from '@poly-lang/report';
import {
  jsonFault,
  readScenario,
  runScenario,
  type Scenario,
  ScenarioError,
  type Unmet,
} from '@poly-lang/wave/scenario';
import type { Runner } from './command.ts';

/** Values are given as their canonical JSON text, which is the same in every language. */
interface ShownFailure extends Pick<Unmet, 'step' | 'subject' | 'key'> {
  readonly expected: string;
  readonly seen: string;
}

type Report = { readonly file: string } & (
  | { readonly status: 'refused'; readonly error: string }
  | {
      readonly status: 'passed' | 'failed';
      readonly scenario: string;
      readonly expectations: number;
      readonly failures: readonly ShownFailure[];
      readonly messages: readonly string[];
    }
);

function scenarioIn(json: unknown): Scenario {
  try {
    return readScenario(json);
  } catch (error) {
    throw error instanceof ScenarioError ? new Failure(error.message) : error;
  }
}

function runFile(folder: string, file: string): Report {
  const path = join(folder, file);
  const reading = readJson(path, scenarioIn);
  if (!reading.ok) {
    const isSyntax = reading.reason.startsWith('it is not JSON');
    return { file, status: 'refused', error: isSyntax ? jsonFault(decodeText(readFileSync(path))) : reading.reason };
  }
  const { expectations, failures, messages } = runScenario(reading.value);
  return {
    file,
    status: failures.length > 0 ? 'failed' : 'passed',
    scenario: reading.value.name,
    expectations,
    failures: failures.map(({ expected, seen, ...place }) => ({
      ...place,
      expected: canonicalJson(expected),
      seen: seen === undefined ? 'no value' : canonicalJson(seen),
    })),
    messages: messages.map(canonicalJson),
  };
}

function render(reports: readonly Report[], color: boolean): string {
  const paint = painter(color);
  const lines = reports.flatMap((report) => {
    if (report.status === 'refused') return paint(`refused ${report.file}: ${report.error}.`, 'red');
    return report.failures.flatMap(({ step, subject, key, expected, seen }) => [
      paint(`failed ${report.file} (${report.scenario}), step ${step}: "${key}" of ${subject}`, 'red'),
      paint(`  expected ${expected}`),
      paint(`  seen     ${seen}`),
    ]);
  });
  const tallies = (['passed', 'failed', 'refused'] as const).flatMap((status) => {
    const count = reports.filter((report) => report.status === status).length;
    return count > 0 ? `${count} ${status}` : [];
  });
  const judged = reports.reduce((sum, report) => sum + (report.status === 'refused' ? 0 : report.expectations), 0);
  const summary = `${showCount(reports.length, 'scenario')}, ${showCount(judged, 'expectation')}: ${tallies.join(', ')}`;
  return [...lines, summary].join('\n');
}

export const run: Runner = async ({ operands: [path], cwd, color }) => {
  const folder = resolve(cwd, path);
  if (!targetOf(folder)?.isDirectory()) throw new UsageError(`${path} is not a folder. Name a folder of scenarios.`);
  const files = namesIn(folder).filter((name) => /^[^.].*\.json$/is.test(name));
  if (files.length === 0) throw new UsageError(`${path} has no .json file. Name a folder of scenarios.`);
  const scenarios = files.map((file) => runFile(folder, file));
  const has = (status: Report['status']): boolean => scenarios.some((report) => report.status === status);
  const exitCode = has('refused') ? EXIT_CODES.REFUSED : Number(has('failed'));
  return { exitCode, json: { scenarios }, text: () => render(scenarios, color) };
};
