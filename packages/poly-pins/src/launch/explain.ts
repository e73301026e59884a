import { printable, showDuration, showNumber } from '@poly-lang/core';
import type { Run } from './supervise.ts';
import type { Ending, LaunchRecord, Tool } from './tool.ts';

const LINES_SHOWN = 8;
const LINE_LENGTH_MAX = 300;

const OPENED_BY_PATH = /^(?=.*\/dev\/(std|fd\/))(?=.*no such device or address)/im;
const USE_DESCRIPTORS =
  'Its streams are sockets, which cannot be opened by a path such as /dev/stdin. Have it read standard input itself, and write `>&2` for /dev/stderr.';

/** The end of what a tool wrote, indented, to follow a sentence. */
export function quoted(text: string): string {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  const shown = lines.slice(-LINES_SHOWN).map((line) => `\n  ${printable(line.slice(0, LINE_LENGTH_MAX))}`);
  return shown.length > 0 ? ` It said:${shown.join('')}` : '';
}

/** Why a launch gave no answer, and what to do. */
export function explain(tool: Tool, ended: Exclude<Ending, 'completed'>, run: Run, record: LaunchRecord): string {
  const { advice } = tool;
  const it = `The ${tool.name}`;
  const said = quoted(run.stderr.toString());
  switch (ended) {
    case 'pin-mismatch':
      return `${it} was not run: ${run.detail}. ${advice.pin}`;
    case 'not-started':
      return `${it} could not be started: ${run.detail}. Check that its file may be run, and that the temporary folder can be written.`;
    case 'failed':
      return `${it} exited with code ${record.exitCode}. ${OPENED_BY_PATH.test(run.stderr.toString()) ? USE_DESCRIPTORS : advice.failed}${said}`;
    case 'killed':
      return `${it} was killed by ${record.signal}: it crashed, or memory ran out. ${advice.failed}${said}`;
    case 'timed-out':
      return `${it} was stopped at its time limit of ${showDuration(tool.timeoutMs)}. ${advice.timeout}${said}`;
    case 'output-capped':
      return `${it} was stopped at its output cap: it wrote over ${showNumber(tool.outputBytesMax)} bytes to ${run.detail}. ${advice.output}`;
    case 'output-left-open':
      return `${it} exited while a process that it started still held its output, so the answer may not be whole. Make it wait for that process, or send that one's output elsewhere.`;
    case 'interrupted':
      return `${it} was interrupted before it had answered. Run the command again to start afresh.`;
  }
}
