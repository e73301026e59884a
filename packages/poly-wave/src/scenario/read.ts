import type { Status } from '../messages.ts';
import type { Expected, NodeSpec, Retry, Scenario, Step } from './format.ts';
import { readTopology } from './read-topology.ts';
import {
  countAt,
  type Fields,
  fieldsAt,
  listAt,
  listed,
  oneOf,
  quote,
  refuse,
  requirePortable,
  textAt,
} from './shapes.ts';

/** Each kind of step is named by one key, and may have these others. */
const STEP_KEYS = {
  emit: ['value'],
  pause: ['lock'],
  resume: ['lock'],
  batch: [],
  complete: [],
  error: ['value'],
  teardown: [],
  subscribe: ['as', 'retry'],
  unsubscribe: [],
  expect: ['value', 'hasValue', 'status', 'via', 'messages'],
} as const satisfies Record<Step['kind'], readonly string[]>;

const KINDS = Object.keys(STEP_KEYS) as Step['kind'][];
const STATUSES: readonly Status[] = ['sentinel', 'active', 'paused', 'errored', 'completed', 'torn-down'];
const RETRIES_MAX = 1000;

interface Names {
  readonly nodes: ReadonlyMap<string, NodeSpec>;
  readonly subscribers: Set<string>;
}

function nodeAt(value: unknown, where: string, { nodes }: Names): string {
  const name = textAt(value, where);
  return nodes.has(name) ? name : refuse(where, `names ${quote(name)}, which is not in "topology"`);
}

function sourceAt(value: unknown, where: string, names: Names): string {
  const name = nodeAt(value, where, names);
  return names.nodes.get(name)?.kind === 'source' ? name : refuse(where, `names ${quote(name)}, which is not a source`);
}

function requireMessage(message: unknown, where: string): void {
  if (!Array.isArray(message))
    oneOf(message, `${where}: a bare message`, ['DIRTY', 'RESOLVED', 'COMPLETE', 'TEARDOWN']);
  else if (message.length !== 2) refuse(where, 'must give a type and what it carries, as in ["DATA", 3]');
  else oneOf(message[0], `${where}: the first of a pair`, ['DATA', 'ERROR', 'PAUSE', 'RESUME']);
}

function readExpected({ expect: _, ...expected }: Fields, where: string): Expected {
  const { hasValue, status, via, messages } = expected;
  if (Object.keys(expected).length === 0) refuse(where, `expects nothing. Add one of ${listed(STEP_KEYS.expect)}`);
  if (hasValue !== undefined && typeof hasValue !== 'boolean') refuse(`${where}: "hasValue"`, 'must be true or false');
  if (status !== undefined) oneOf(status, `${where}: "status"`, STATUSES);
  if (via !== undefined) oneOf(via, `${where}: "via"`, ['one-fn-call', 'no-fn-call']);
  if (messages !== undefined) {
    for (const message of listAt(messages, `${where}: "messages"`)) requireMessage(message, `${where}: "messages"`);
  }
  return expected;
}

function readRetry(json: unknown, where: string, names: Names): Retry {
  const { emit, times } = fieldsAt(json, where, ['emit', 'times']);
  return { emit: sourceAt(emit, `${where}: "emit"`, names), times: countAt(times, `${where}: "times"`, RETRIES_MAX) };
}

function readStep(json: unknown, where: string, names: Names): Step {
  const fields = fieldsAt(json, where);
  const kind = KINDS.find((key) => key in fields) ?? refuse(where, `needs one of the keys ${listed(KINDS)}`);
  fieldsAt(fields, where, [kind, ...STEP_KEYS[kind]]);
  const at = (key: string): string => `${where}: "${key}"`;
  const node = (): string => nodeAt(fields[kind], at(kind), names);
  const value = (): unknown => ('value' in fields ? fields.value : refuse(where, 'needs a "value"'));
  switch (kind) {
    case 'emit':
      return { kind, node: sourceAt(fields.emit, at(kind), names), value: value() };
    case 'error':
      return { kind, node: node(), value: value() };
    case 'pause':
    case 'resume':
      return { kind, node: node(), lock: textAt(fields.lock, at('lock')) };
    case 'complete':
    case 'teardown':
      return { kind, node: node() };
    case 'batch':
      return { kind, steps: readSteps(listAt(fields.batch, at(kind)), `${where}.`, names) };
    case 'subscribe': {
      const as = textAt(fields.as, at('as'));
      if (names.nodes.has(as) || names.subscribers.has(as)) refuse(at('as'), `needs a new name: ${quote(as)} is taken`);
      names.subscribers.add(as);
      const retry = 'retry' in fields ? readRetry(fields.retry, at('retry'), names) : undefined;
      return { kind, node: node(), as, retry };
    }
    case 'unsubscribe': {
      const subscriber = textAt(fields.unsubscribe, at(kind));
      if (!names.subscribers.has(subscriber)) refuse(at(kind), `names ${quote(subscriber)}, which has not subscribed`);
      return { kind, subscriber };
    }
    case 'expect': {
      const subject = textAt(fields.expect, at(kind));
      return {
        kind,
        subject: names.subscribers.has(subject) ? subject : node(),
        expected: readExpected(fields, where),
      };
    }
  }
}

const readSteps = (list: readonly unknown[], prefix: string, names: Names): Step[] =>
  list.map((step, at) => readStep(step, `${prefix}${at + 1}`, names));

/** Throws `ScenarioError` at anything that it does not know, so that a misspelt expectation cannot pass. */
export function readScenario(json: unknown): Scenario {
  const fields = fieldsAt(json, 'the file', ['scenario', 'description', 'topology', 'sequence']);
  requirePortable(json);
  const name = textAt(fields.scenario, '"scenario"');
  const nodes = readTopology(fields.topology);
  const names = { nodes: new Map(nodes.map((spec) => [spec.name, spec])), subscribers: new Set<string>() };
  const steps = readSteps(listAt(fields.sequence, '"sequence"'), 'step ', names);
  if (steps.length === 0) refuse('"sequence"', 'needs at least one step');
  return { name, nodes, steps };
}
