import { batch, complete, emit, fail, pause, resume, subscribe, teardown } from '../actions.ts';
import { jsonEquals } from '../equality.ts';
import { derived, source, tracking } from '../kinds.ts';
import { merge } from '../merge.ts';
import { type Message, WaveError } from '../messages.ts';
import { cached, createGraph, type Graph, type Node, statusOf } from '../node.ts';
import type { Expected, NodeSpec, Retry, Scenario, Step, WrittenMessage } from './format.ts';
import { choose, EQUALITIES, FUNCTIONS, NamedError } from './functions.ts';

/** The top-level step, counted from 1; the node or subscriber; and the message. */
export type Heard = readonly [step: number, who: string, type: string, ...payload: unknown[]];

export interface Unmet {
  /** Such as `4`, or `4.2` inside a batch. */
  readonly step: string;
  readonly subject: string;
  readonly key: keyof Expected;
  readonly expected: unknown;
  /** Absent where a value was expected and there is none. */
  readonly seen?: unknown;
}

export interface Outcome {
  readonly messages: Heard[];
  readonly failures: Unmet[];
  expectations: number;
}

interface Run extends Outcome {
  readonly graph: Graph;
  /** A subscriber's name stands for its node. */
  readonly nodes: Map<string, Node>;
  readonly stops: Map<string, () => void>;
  /** These two cover the last top-level step that was not an `expect`. */
  readonly calls: Map<Node, number>;
  readonly lately: Map<string, WrittenMessage[]>;
  step: number;
}

function nodeNamed({ nodes }: Run, name: string): Node {
  const node = nodes.get(name);
  if (!node) throw new Error(`${name} has not been made`);
  return node;
}

function make(run: Run, spec: NodeSpec): Node {
  const { graph, calls } = run;
  const named = (name: string): Node => nodeNamed(run, name);
  const equals = EQUALITIES[spec.equals];
  const counted = <T>(result: () => T): T => {
    calls.set(named(spec.name), (calls.get(named(spec.name)) ?? 0) + 1);
    return result();
  };
  switch (spec.kind) {
    case 'source':
      return source(graph, { equals });
    case 'derived':
      return derived(graph, spec.deps.map(named), (values) => counted(() => FUNCTIONS[spec.fn](values)), { equals });
    case 'tracking':
      return tracking(
        graph,
        (read) => {
          const value = read(named(choose(spec.among, read(named(spec.selector)))));
          return counted(() => value);
        },
        { equals },
      );
    case 'merge':
      return merge(graph, named(spec.selector), (position) => counted(() => named(choose(spec.among, position))), {
        equals,
        concurrency: spec.concurrency,
        onInnerError: spec.skipsErrors ? () => {} : undefined,
      });
  }
}

function written(message: Message<unknown>): WrittenMessage {
  if (message.type === 'DATA') return [message.type, message.value];
  if ('id' in message) return [message.type, message.id];
  if (message.type !== 'ERROR') return message.type;
  const { error } = message;
  return [message.type, error instanceof WaveError ? error.code : error instanceof NamedError ? error.message : error];
}

function listen(run: Run, who: string, node: Node, retry?: Retry): void {
  let attempts = 0;
  const stop = subscribe(node, (message) => {
    const form = written(message);
    run.messages.push(typeof form === 'string' ? [run.step, who, form] : [run.step, who, ...form]);
    const lately = run.lately.get(who) ?? [];
    lately.push(form);
    run.lately.set(who, lately);
    if (retry && message.type === 'DATA' && attempts < retry.times) emit(nodeNamed(run, retry.emit), ++attempts);
  });
  run.nodes.set(who, node);
  run.stops.set(who, stop);
}

function judge(run: Run, step: string, subject: string, wanted: Expected): void {
  const node = nodeNamed(run, subject);
  const calls = run.calls.get(node) ?? 0;
  const facts: [keyof Expected, unknown][] = [
    ['value', cached(node)?.value],
    ['hasValue', cached(node) !== undefined],
    ['status', statusOf(node)],
    ['via', ['no-fn-call', 'one-fn-call'][calls] ?? `${calls}-fn-calls`],
    ['messages', run.lately.get(subject) ?? []],
  ];
  for (const [key, seen] of facts) {
    if (!(key in wanted)) continue;
    run.expectations++;
    if (!jsonEquals(wanted[key], seen)) run.failures.push({ step, subject, key, expected: wanted[key], seen });
  }
}

function take(run: Run, step: Step, place: string): void {
  switch (step.kind) {
    case 'emit':
    case 'error':
      (step.kind === 'emit' ? emit : fail)(nodeNamed(run, step.node), step.value);
      break;
    case 'pause':
    case 'resume':
      (step.kind === 'pause' ? pause : resume)(nodeNamed(run, step.node), step.lock);
      break;
    case 'complete':
    case 'teardown':
      (step.kind === 'complete' ? complete : teardown)(nodeNamed(run, step.node));
      break;
    case 'batch':
      batch(run.graph, () => {
        for (const [at, inner] of step.steps.entries()) take(run, inner, `${place}.${at + 1}`);
      });
      break;
    case 'subscribe':
      listen(run, step.as, nodeNamed(run, step.node), step.retry);
      break;
    case 'unsubscribe':
      run.stops.get(step.subscriber)?.();
      break;
    case 'expect':
      judge(run, place, step.subject, step.expected);
      break;
  }
}

/** Every node is heard from the start, under its own name. An unmet expectation does not stop the run. */
export function runScenario({ nodes, steps }: Scenario): Outcome {
  const run: Run = {
    graph: createGraph(),
    nodes: new Map(),
    stops: new Map(),
    calls: new Map(),
    lately: new Map(),
    step: 0,
    messages: [],
    failures: [],
    expectations: 0,
  };
  for (const spec of nodes) listen(run, spec.name, make(run, spec));
  for (const step of steps) {
    if (step.kind !== 'expect') {
      run.calls.clear();
      run.lately.clear();
    }
    take(run, step, `${++run.step}`);
  }
  const { messages, failures, expectations } = run;
  return { messages, failures, expectations };
}
