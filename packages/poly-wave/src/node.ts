// Every kind of node has this one shape, and lists are threaded through the nodes and links themselves,
// so that a wave stays monomorphic and allocates next to nothing.
import { jsonEquals } from './equality.ts';
import type { Ending, Message, Status } from './messages.ts';
import { Queue } from './queue.ts';

export type Job = () => void;

export interface Batch {
  readonly writes: Map<Node, unknown>;
  /** Endings and teardowns, which follow the batch's wave. */
  readonly after: Job[];
}

export interface Graph {
  /** What was asked for during a wave or a batch, and waits for its turn. */
  readonly jobs: Queue<Job>;
  isBusy: boolean;
  batch: Batch | undefined;
  firstReady: Node | undefined;
  lastReady: Node | undefined;
  /** The first thing that a subscriber threw. It is thrown again once the graph is at rest. */
  failure: { readonly error: unknown } | undefined;
}

export interface Link {
  readonly from: Node;
  readonly to: Node;
  /** A merge's link to an inner node, whose end is not the end of the merge. */
  readonly isInner: boolean;
  isDirty: boolean;
  previous: Link | undefined;
  next: Link | undefined;
}

export interface Subscription {
  listener(message: Message<unknown>): void;
  isOpen: boolean;
}

/** The fields are the engine's own. Callers use `cached` and `statusOf`. */
export interface Node<T = unknown> {
  readonly graph: Graph;
  equals(a: T, b: T): boolean;
  /** Called when no dependency is dirty and one has news. A source has none. */
  run: (() => void) | undefined;
  /** The last value sent. */
  value: T | undefined;
  hasValue: boolean;
  /** It has sent a DIRTY that it has not answered. */
  isDirty: boolean;
  hasNews: boolean;
  dirtyDependencies: number;
  openDependencies: number;
  readonly links: Set<Link>;
  firstSink: Link | undefined;
  lastSink: Link | undefined;
  isReady: boolean;
  nextReady: Node | undefined;
  subscriptions: Subscription[] | undefined;
  /** Absent when empty, as is `held`. */
  locks: Set<string> | undefined;
  held: Queue<unknown> | undefined;
  /** A merge answers each message, where other nodes read only the latest values. */
  inbox: [Link, Message<unknown>][] | undefined;
  /** An end has been asked for, so later emits are dropped even while that waits for its turn. */
  isSealed: boolean;
  /** Once set, the node takes no more input. It is sent after all that is held. */
  ending: Ending | undefined;
  hasEnded: boolean;
  isTornDown: boolean;
}

export interface NodeOptions<T> {
  /** When a new value is no change. The default is `jsonEquals`. */
  readonly equals?: (a: T, b: T) => boolean;
}

export function createGraph(): Graph {
  return {
    jobs: new Queue(),
    isBusy: false,
    batch: undefined,
    firstReady: undefined,
    lastReady: undefined,
    failure: undefined,
  };
}

export function createNode<T>(graph: Graph, { equals = jsonEquals }: NodeOptions<T>): Node<T> {
  return {
    graph,
    equals,
    run: undefined,
    value: undefined,
    hasValue: false,
    isDirty: false,
    hasNews: false,
    dirtyDependencies: 0,
    openDependencies: 0,
    links: new Set(),
    firstSink: undefined,
    lastSink: undefined,
    isReady: false,
    nextReady: undefined,
    subscriptions: undefined,
    locks: undefined,
    held: undefined,
    inbox: undefined,
    isSealed: false,
    ending: undefined,
    hasEnded: false,
    isTornDown: false,
  };
}

/** The last value that the node sent, in a box so that no value differs from `undefined`. */
export function cached<T>(node: Node<T>): { readonly value: T } | undefined {
  return node.hasValue ? { value: node.value as T } : undefined;
}

export function statusOf(node: Node): Status {
  if (node.isTornDown) return 'torn-down';
  if (node.hasEnded) return node.ending?.type === 'ERROR' ? 'errored' : 'completed';
  if (node.locks) return 'paused';
  return node.hasValue ? 'active' : 'sentinel';
}
