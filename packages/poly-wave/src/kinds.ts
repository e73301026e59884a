// A node is live from when it is made until it is torn down, whether or not anyone subscribes.
import { atOnce } from './actions.ts';
import { connect, disconnect, requireUsable } from './links.ts';
import { WaveError } from './messages.ts';
import { createNode, type Graph, type Link, type Node, type NodeOptions } from './node.ts';
import { offer, settle } from './waves.ts';

export interface SourceOptions<T> extends NodeOptions<T> {
  readonly initial?: T;
}

export type Read = <T>(node: Node<T>) => T;

type ValuesOf<Nodes extends readonly Node[]> = {
  -readonly [At in keyof Nodes]: Nodes[At] extends Node<infer T> ? T : never;
};

export function source<T>(graph: Graph, options: SourceOptions<T> = {}): Node<T> {
  const node = createNode(graph, options);
  node.hasValue = 'initial' in options;
  node.value = options.initial;
  return node;
}

/** A new node's first run is a wave that nobody hears yet. */
export function start<T>(node: Node<T>, run: () => void): Node<T> {
  node.run = run;
  node.isDirty = node.hasNews = true;
  atOnce(node.graph, () => settle(node));
  return node;
}

/** A node whose function is given the values of fixed dependencies, in order. */
export function derived<const Nodes extends readonly Node[], T>(
  graph: Graph,
  dependencies: Nodes,
  compute: (values: ValuesOf<Nodes>) => T,
  options: NodeOptions<T> = {},
): Node<T> {
  const inputs = [...dependencies];
  for (const input of inputs) requireUsable(input, graph);
  const node = createNode(graph, options);
  for (const input of inputs) connect(input, node);
  return start(node, () => {
    const values = new Array<unknown>(inputs.length);
    for (let at = 0; at < inputs.length; at++) {
      if (!inputs[at].hasValue) return;
      values[at] = inputs[at].value;
    }
    offer(node, compute(values as ValuesOf<Nodes>));
  });
}

const UNSETTLED = new Error('A node that was read has no settled value yet. The function will run again when it has.');

/**
 * A node that depends on what its last run read. To read a node that is dirty or has no value abandons the run,
 * by a throw, until that node settles. So no run ever finishes on a stale value, even if it catches the throw.
 */
export function tracking<T>(graph: Graph, compute: (read: Read) => T, options: NodeOptions<T> = {}): Node<T> {
  const node = createNode(graph, options);
  let links = new Map<Node, Link>();
  return start(node, () => {
    const unread = links;
    links = new Map();
    let isOver = false;
    let isAbandoned = false;
    const read: Read = <Value>(input: Node<Value>): Value => {
      if (isOver) throw new WaveError('stale-read');
      if (isAbandoned) throw UNSETTLED;
      if (!links.has(input)) links.set(input, unread.get(input) ?? connect(input, node));
      unread.delete(input);
      if (input.hasValue && !input.isDirty && !node.ending) return input.value as Value;
      isAbandoned = true;
      // This run is still owed, even if the input settles with no change.
      node.hasNews = input.isDirty;
      throw UNSETTLED;
    };
    let value: T | undefined;
    try {
      value = compute(read);
    } catch (error) {
      if (!isAbandoned) throw error;
    } finally {
      isOver = true;
      for (const link of unread.values()) disconnect(link);
    }
    if (!isAbandoned) offer(node, value);
  });
}
