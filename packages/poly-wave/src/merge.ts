import { start } from './kinds.ts';
import { connect, disconnect } from './links.ts';
import { type Message, WaveError } from './messages.ts';
import { createNode, type Graph, type Link, type Node, type NodeOptions } from './node.ts';
import { Queue } from './queue.ts';
import { offer } from './waves.ts';

export interface MergeOptions<T> extends NodeOptions<T> {
  /** How many inner nodes it follows at once. Later ones wait for a slot. The default is no limit. */
  readonly concurrency?: number;
  /** With this, an inner ERROR only frees its slot. Without it, the merge errors too. */
  readonly onInnerError?: (error: unknown) => void;
}

/** A node that follows the inner node that `project` gives for each value of `outer`, and sends the values of all. */
export function merge<Outer, T>(
  graph: Graph,
  outer: Node<Outer>,
  project: (value: Outer) => Node<T>,
  options: MergeOptions<T> = {},
): Node<T> {
  const { concurrency = Number.POSITIVE_INFINITY, onInnerError } = options;
  if (concurrency < 1 || Math.floor(concurrency) !== concurrency) throw new WaveError('concurrency');
  const node = createNode(graph, options);
  const waiting = new Queue<Outer>();
  const arrived = new Queue<unknown>();
  const slots = new Set<Link>();
  /** Links that were dirty when made. Their cached value counts only if it outlasts the wave. */
  const unheard = new Set<Link>();

  function take(link: Link, value: unknown): void {
    unheard.delete(link);
    if (link.isInner) arrived.push(value);
    else waiting.push(value as Outer);
  }

  function hear(link: Link, message: Message<unknown>): void {
    if (message.type === 'DATA') take(link, message.value);
    else if (message.type === 'RESOLVED') {
      if (unheard.delete(link) && link.from.hasValue) take(link, link.from.value);
    } else if (link.isInner) {
      unheard.delete(link);
      slots.delete(link);
      disconnect(link);
      if (message.type !== 'ERROR') return;
      if (!onInnerError) throw message.error;
      onInnerError(message.error);
    }
  }

  function greet(link: Link): void {
    const { from } = link;
    if (from.isDirty) unheard.add(link);
    else if (from.hasValue) take(link, from.value);
    if (from.hasEnded && from.ending) hear(link, from.ending);
  }

  function run(): void {
    try {
      for (const [link, message] of node.inbox?.splice(0) ?? []) hear(link, message);
      while (waiting.size > 0 && slots.size < concurrency) {
        const link = connect(project(waiting.shift()), node, true);
        slots.add(link);
        greet(link);
      }
      if (node.dirtyDependencies > 0) return;
    } catch (error) {
      node.ending = { type: 'ERROR', error };
      for (const link of slots) disconnect(link);
    }
    while (arrived.size > 0) offer(node, arrived.shift());
  }

  node.inbox = [];
  greet(connect(outer, node));
  return start(node, run);
}
