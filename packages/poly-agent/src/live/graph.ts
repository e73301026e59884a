// The check that watch mode and the language server keep up to date. For each file:
//
//   program ─ analysis ─ searches ─┬─ standing
//       an answer for each search ─┘
//
// An answer goes by the fingerprint of its search, so it outlives any edit that leaves the fingerprint alone.
import { type Examined, type Input, type MachineResult, type Progress, tasksOf } from '@poly-lang/check';
import type { Problem, Span } from '@poly-lang/core';
import type { Analysis } from '@poly-lang/lang';
import { cached, createGraph, derived, emit, type Node, source, subscribe, teardown, tracking } from '@poly-lang/wave';
import { type Fingerprint, fingerprintOf } from './fingerprint.ts';
import { analysisOf, inputsOf, type Program, positionOf, programOf } from './program.ts';
import type { Report, Settings } from './protocol.ts';
import type { Searcher } from './searcher.ts';

/** Answers that no file wants now, kept for an undo or the mending of an error. */
const SPARE_ANSWERS_MAX = 256;
/** A search that has run this long lets the next start beside it, up to a few. */
const [LONG_SEARCH_MS, SEARCHES_AT_ONCE_MAX] = [500, 4];

interface Search extends Fingerprint {
  readonly name: string;
  readonly program: Program;
}

/** With the spans of the text that was searched. */
interface Answer extends Pick<Fingerprint, 'spans'> {
  readonly result: MachineResult;
}

/** What is known of one file so far. */
export interface Standing extends Examined {
  readonly analysis: Analysis;
  /** The names of what has yet to be searched. */
  readonly waiting: readonly string[];
}

export interface Listeners {
  readonly onStanding?: (standing: Standing) => void;
  /** Once nothing is waiting, after each change. `searched` names what has been searched since the last time. */
  readonly onSettled?: (standings: readonly Standing[], searched: readonly string[]) => void;
  readonly onProgress?: (progress: Progress) => void;
}

export interface LiveCheck {
  /** All the files, which are analysed in this order. */
  readonly update: (inputs: readonly Input[]) => void;
  readonly standingOf: (file: string) => Standing | undefined;
  readonly close: () => void;
}

const START: Span = { start: 0, end: 0 };
const byIdentity = { equals: Object.is };

const notRun = (what: string, cause: string): Problem => ({
  code: 'PL3904',
  span: START,
  message: `${what} was not checked, because of an unexpected failure: ${cause}`,
  hint: 'this may be a bug in Poly. `poly check` tries again.',
});

/** A throw would end the node for good, and the next edit may well mend it. */
function analysed(program: Program, settings: Settings): { analysis: Analysis; searches: Search[] } {
  try {
    const analysis = analysisOf(program, settings.set);
    if (!analysis.ok) return { analysis, searches: [] };
    const searches = tasksOf(analysis).map((task) => ({
      name: task.name,
      program,
      ...fingerprintOf(task, analysis.parsed, analysis.policies?.program),
    }));
    return { analysis, searches };
  } catch (error) {
    return { analysis: { ok: false, set: [], problems: [notRun('this file', String(error))] }, searches: [] };
  }
}

function moved({ result, spans }: Answer, now: Search): MachineResult {
  const at = (edge: keyof Span, span: Span): number => {
    const same = spans.findIndex(({ start, end }) => start === span.start && end === span.end);
    // A problem may run from the start of one span to the end of another.
    return now.spans[same >= 0 ? same : spans.findIndex((each) => each[edge] === span[edge])]?.[edge] ?? 0;
  };
  const place = (span: Span): Span => ({ start: at('start', span), end: at('end', span) });
  return { ...result, problems: result.problems.map((problem) => ({ ...problem, span: place(problem.span) })) };
}

export function createLiveCheck(settings: Settings, searcher: Searcher, listeners: Listeners): LiveCheck {
  const graph = createGraph();
  const files = new Map<string, ReturnType<typeof openFile>>();
  /** The least recently wanted comes first. */
  const answers = new Map<string, Node<Answer | null>>();
  const running = new Map<string, { cancel: () => void; isLong: boolean }>();
  let order: readonly string[] = [];
  let searched: string[] = [];
  let hasNews = false;

  function answerTo({ key }: Search): Node<Answer | null> {
    const answer = answers.get(key) ?? source<Answer | null>(graph, { initial: null, ...byIdentity });
    answers.delete(key);
    answers.set(key, answer);
    return answer;
  }

  function openFile(initial: Program) {
    const program = source(graph, { initial });
    const plan = derived(
      graph,
      [program],
      ([now]) => ({ ...analysed(now, settings), input: inputsOf(now, settings.set)[positionOf(now)] }),
      byIdentity,
    );
    const standing = tracking(
      graph,
      (read): Standing => {
        const { input, analysis, searches } = read(plan);
        const asked = searches.map((search) => ({ search, answer: read(answerTo(search)) }));
        const results = asked.flatMap(({ search, answer }) =>
          answer ? [{ ...moved(answer, search), name: search.name }] : [],
        );
        const waiting = asked.flatMap(({ search, answer }) => (answer ? [] : [search.name]));
        return { input, analysis, problems: analysis.problems, results, waiting };
      },
      byIdentity,
    );
    return { program, plan, standing };
  }

  const standingOf = (file: string): Standing | undefined => {
    const nodes = files.get(file);
    return nodes && cached(nodes.standing)?.value;
  };

  function start(search: Search): void {
    const { key, name, program, spans } = search;
    const timer = setTimeout(() => {
      run.isLong = true;
      advance();
    }, LONG_SEARCH_MS);
    const stop = searcher.start(program, name, (report: Report) => {
      if (report.kind === 'progress') return listeners.onProgress?.(report.progress);
      clearTimeout(timer);
      running.delete(key);
      searched.push(name);
      const result =
        report.kind === 'result'
          ? report.result
          : { problems: [notRun(name, report.cause)], assumptions: [], checked: null };
      emit(answerTo(search), { result, spans });
      advance();
    });
    const cancel = (): void => {
      clearTimeout(timer);
      running.delete(key);
      stop();
    };
    const run = { cancel, isLong: false };
    running.set(key, run);
  }

  function advance(): void {
    const searches = [...files.values()].flatMap(({ plan }) => cached(plan)?.value.searches ?? []);
    const wanted = new Set(searches.map(({ key }) => key));
    for (const [key, { cancel }] of running) if (!wanted.has(key)) cancel();
    const spare = [...answers].filter(([key]) => !wanted.has(key));
    const kept = new Set(spare.filter(([, answer]) => cached(answer)?.value).slice(-SPARE_ANSWERS_MAX));
    for (const entry of spare) if (!kept.has(entry)) answers.delete(entry[0]);

    const next = searches.find((search) => !running.has(search.key) && !cached(answerTo(search))?.value);
    if (next && running.size < SEARCHES_AT_ONCE_MAX && [...running.values()].every(({ isLong }) => isLong)) start(next);
    if (running.size > 0 || !hasNews) return;
    const done = searched;
    [hasNews, searched] = [false, []];
    listeners.onSettled?.(
      order.flatMap((file) => standingOf(file) ?? []),
      done,
    );
  }

  function update(inputs: readonly Input[]): void {
    const names = inputs.map(({ file }) => file);
    hasNews ||= names.length !== order.length || names.some((name, at) => name !== order[at]);
    order = names;
    for (const [file, { program }] of files) {
      if (names.includes(file)) continue;
      teardown(program);
      files.delete(file);
    }
    // One wave for each, and no batch, so that the first file is answered before the rest are read.
    for (const input of inputs) {
      const known = files.get(input.file);
      if (known) {
        emit(known.program, programOf(input, inputs));
        continue;
      }
      const opened = openFile(programOf(input, inputs));
      files.set(input.file, opened);
      subscribe(opened.standing, (message) => {
        if (message.type !== 'DATA') return;
        hasNews = true;
        listeners.onStanding?.(message.value);
      });
    }
    advance();
  }

  function close(): void {
    for (const { cancel } of running.values()) cancel();
    searcher.close();
  }
  return { update, standingOf, close };
}
