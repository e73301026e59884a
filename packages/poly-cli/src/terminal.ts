// Runs one command in this process: its output, colours, signals and exit code.
import type { Invocation } from '@poly-lang/api/commands';
import { EXIT_FAILURE, EXIT_USAGE, Failure, isExpected, printable } from '@poly-lang/core';
import manifest from '../package.json' with { type: 'json' };
import type { Request } from './command-arguments.ts';
import { isTerminal, writeDirectly } from './output.ts';
import { SERVERS } from './servers.ts';

type Parse = (words: readonly string[]) => Request;

const { env } = process;
const CLEAR_LINE = '\r\x1b[K';
let progressShown = false;

function showProgress(line: string): void {
  if (!isTerminal('stderr')) return;
  progressShown = true;
  process.stderr.write(CLEAR_LINE + printable(line).slice(0, (process.stderr.columns || 80) - 1));
}

function clearProgress(): void {
  if (progressShown) process.stderr.write(CLEAR_LINE);
  progressShown = false;
}

function wantsColor(): boolean {
  if (env.NO_COLOR) return false;
  return env.FORCE_COLOR ? env.FORCE_COLOR !== '0' : isTerminal('stdout');
}

const eachLinePrintable = (text: string): string => text.replace(/[^\n -~]+/g, printable);

const jsonText = (data: object): string => `${eachLinePrintable(JSON.stringify(data, null, 2))}\n`;

let stream: NodeJS.WriteStream | undefined;

function stdout(): NodeJS.WriteStream {
  stream ??= process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave early; the verdict still decides the exit code.
    if (error.code !== 'EPIPE') process.exit(report(new Failure(`Cannot write the output: ${error.message}`)));
  });
  return stream;
}

function print(text: string): void {
  const left = stream ? text : writeDirectly(text);
  if (left.length > 0) stdout().write(left);
}

let interrupt: AbortController | undefined;

/** Until a command asks for this, Ctrl-C ends the process as usual, even one that is blocked on a pipe. */
function interruptSignal(): AbortSignal {
  // Stays on: npx forwards the terminal's Ctrl-C, so one key press arrives twice.
  if (!interrupt) for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interrupt?.abort());
  interrupt ??= new AbortController();
  return interrupt.signal;
}

async function main(parse: Parse): Promise<number> {
  const request = parse(process.argv.slice(2));
  if (request.kind !== 'run') {
    print(`${request.kind === 'help' ? request.text : `poly ${manifest.version}`}\n`);
    return 0;
  }
  const { command, operands, options } = request;
  const invocation: Invocation = {
    operands,
    options,
    cwd: process.cwd(),
    get signal() {
      return interruptSignal();
    },
    color: wantsColor(),
    onProgress: showProgress,
  };
  const { server, load } = command;
  if (server && (server.when === undefined || options[server.when])) {
    stdout();
    const { serve } = await SERVERS[server.name]();
    return serve(invocation);
  }
  if (!load) throw new Error(`\`poly ${command.name}\` has no code`);
  // Another command may write to the stream itself.
  if (command.name !== 'check') stdout();
  const result = await (await load())(invocation);
  clearProgress();
  print(options.json ? jsonText(result.json) : `${result.text()}\n`);
  // All is written, and taking the heap apart would only cost time.
  if (!stream) process.exit(result.exitCode);
  return result.exitCode;
}

function report(error: unknown): number {
  clearProgress();
  const message = error instanceof Error ? error.message : String(error);
  const text = isExpected(error) ? message : `an unexpected failure, which may be a bug in Poly: ${message}`;
  process.stderr.write(`poly: ${eachLinePrintable(text)}\n`);
  if (process.argv.includes('--json') && !stream?.errored) print(jsonText({ error: text }));
  return error instanceof Error && error.name === 'UsageError' ? EXIT_USAGE : EXIT_FAILURE;
}

export async function runInTerminal(parse: Parse): Promise<void> {
  process.on('uncaughtException', (error) => process.exit(report(error)));
  process.exitCode = await main(parse).catch(report);
}
