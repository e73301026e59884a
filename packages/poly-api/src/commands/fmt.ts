import { resolve } from 'node:path';
import {
  type Diagnostic,
  EXIT_CODES,
  EXIT_FAILURE,
  Failure,
  LIMITS,
  LINE_BREAK,
  locator,
  printable,
  type Source,
  showCount,
  UsageError,
} from '@poly-lang/core';
import { format } from '@poly-lang/lang/format';
import { decode, readSources } from '@poly-lang/project';
import { painter, renderCheck } from '@poly-lang/report';
import { rewrite, withLineEndsOf } from '../rewrite.ts';
import type { CommandResult, Invocation, Runner } from './command.ts';

type Input = Source & ReturnType<typeof decode>;

interface Report {
  readonly file: string;
  /** `unformatted` is what `--check` says in place of `formatted`. */
  readonly status: 'unchanged' | 'formatted' | 'unformatted' | 'unparsed' | 'failed';
  readonly diagnostics?: readonly Diagnostic[];
  readonly error?: string;
}

/** `write` throws `Failure`. Without it nothing is written. */
function formatOne(input: Input, write: ((text: string) => void) | null): Report {
  const { file, problem } = input;
  const result = problem ? ({ kind: 'unparsed', problems: [problem] } as const) : format(input.text);
  if (result.kind === 'unparsed') return { file, status: 'unparsed', diagnostics: result.problems.map(locator(input)) };
  if (result.kind === 'altered')
    return { file, status: 'failed', error: `the layout would change its ${result.what}. This is a bug in Poly.` };
  const text = withLineEndsOf(input.text, result.text);
  if (text === input.text) return { file, status: 'unchanged' };
  try {
    write?.(text);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { file, status: 'failed', error: error.message };
  }
  return { file, status: write ? 'formatted' : 'unformatted' };
}

function exitCodeOf(reports: readonly Report[]): number {
  const has = (status: Report['status']): boolean => reports.some((report) => report.status === status);
  return has('failed') ? EXIT_FAILURE : has('unparsed') ? EXIT_CODES.REFUSED : Number(has('unformatted'));
}

function render(reports: readonly Report[], inputs: readonly Input[], color: boolean): string {
  const paint = painter(color);
  const lines = reports.flatMap(({ file, status, diagnostics = [], error }, at) => {
    if (status === 'unchanged') return [];
    if (status === 'formatted') return paint(`formatted ${file}`);
    if (status === 'unformatted') return paint(`not formatted: ${file}`);
    const refusal = { verdict: 'REFUSED', diagnostics, checked: [], assumptions: [] } as const;
    const causes = status === 'unparsed' ? [renderCheck(refusal, [inputs[at]], color)] : [];
    return [...causes, paint(`left ${file} alone: ${error ?? 'it does not parse.'}`, 'yellow')];
  });
  const phrases = [
    [['formatted'], 'formatted'],
    [['unformatted'], 'to format with `poly fmt`'],
    [['unchanged'], 'already formatted'],
    [['unparsed', 'failed'], 'left alone'],
  ] as const;
  const tallies = phrases.flatMap(([statuses, phrase]) => {
    const count = reports.filter(({ status }) => statuses.some((each) => each === status)).length;
    return count > 0 ? `${showCount(count, 'file')} ${phrase}` : [];
  });
  return [...lines, tallies.join(', ')].join('\n');
}

async function readInput(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > LIMITS.fileBytes) break;
  }
  return Buffer.concat(chunks);
}

/** An editor puts the output in place of its text, so a program that cannot be formatted comes back as it was. */
async function formatInput({ options, color }: Invocation): Promise<CommandResult> {
  const bytes = await readInput();
  const input = { file: 'standard input', ...decode(bytes) };
  let text = input.problem ? bytes.toString() : input.text;
  const keep = (formatted: string): void => {
    text = formatted;
  };
  const reports = [formatOne(input, options.check ? null : keep)];
  const exitCode = exitCodeOf(reports);
  if (options.check) return { exitCode, json: { files: reports }, text: () => render(reports, [input], color) };
  const shown = (): string => {
    if (exitCode !== 0) process.stderr.write(`${render(reports, [input], false)}\n`);
    const whole = (!input.problem && bytes[0] === 0xef ? '\ufeff' : '') + text.replace(/\n$/, '');
    return process.stdout.isTTY ? whole.split(LINE_BREAK).map(printable).join('\n') : whole;
  };
  return { exitCode, json: { files: reports, text }, text: shown };
}

export const run: Runner = async (invocation) => {
  const { operands, options, cwd, color } = invocation;
  if (operands.includes('-')) {
    if (operands.length > 1) throw new UsageError('`-` formats standard input, and goes with no other file.');
    return formatInput(invocation);
  }
  const paths = operands.length > 0 ? operands : ['.'];
  // A check reads a program and its policy together. Only what was asked for is formatted.
  const stemOf = (path: string): string => path.replace(/(\.policy)?\.poly$/i, '.');
  const isAsked = ({ file }: Source): boolean =>
    paths.includes(file) || !paths.some((path) => stemOf(path) === stemOf(file));
  const inputs = readSources(paths, cwd, invocation.mayRead).filter(isAsked);
  const reports = inputs.map((input) =>
    formatOne(input, options.check ? null : (text) => rewrite(resolve(cwd, input.file), input.text, text)),
  );
  return { exitCode: exitCodeOf(reports), json: { files: reports }, text: () => render(reports, inputs, color) };
};
