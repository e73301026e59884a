// How messages move. Nothing here recurses: a message only updates the nodes that hear it, and those that
// have something to do join the graph's one list, first in, first out. That order is part of the contract with Python.
import { disconnect } from './links.ts';
import { COMPLETE, DIRTY, type Ending, type Message, RESOLVED, TEARDOWN } from './messages.ts';
import type { Graph, Link, Node, Subscription } from './node.ts';
import { Queue } from './queue.ts';

function makeReady(node: Node): void {
  if (node.isReady) return;
  node.isReady = true;
  const { graph } = node;
  if (graph.lastReady) graph.lastReady.nextReady = node;
  else graph.firstReady = node;
  graph.lastReady = node;
}

function takeReady(graph: Graph): Node | undefined {
  const node = graph.firstReady;
  if (!node) return undefined;
  graph.firstReady = node.nextReady;
  if (!node.nextReady) graph.lastReady = undefined;
  node.nextReady = undefined;
  node.isReady = false;
  return node;
}

export function tell(graph: Graph, subscription: Subscription, message: Message<unknown>): void {
  try {
    if (subscription.isOpen) subscription.listener(message);
  } catch (error) {
    graph.failure ??= { error };
  }
}

export function notify({ graph, subscriptions }: Node, message: Message<unknown>): void {
  if (!subscriptions) return;
  // One that subscribes meanwhile has been greeted with this message's effect.
  for (let at = 0, count = subscriptions.length; at < count; at++) tell(graph, subscriptions[at], message);
}

/** The first phase: DIRTY reaches everything downstream of `origin`. */
export function announce(origin: Node): void {
  if (origin.isDirty) return;
  for (let node: Node | undefined = origin; node; node = takeReady(origin.graph)) {
    node.isDirty = true;
    for (let link = node.firstSink; link; link = link.next) {
      const { to } = link;
      link.isDirty = true;
      to.dirtyDependencies++;
      if (!to.isDirty && !to.ending) makeReady(to);
    }
    notify(node, DIRTY);
  }
}

/** The second phase: values move, until no node has anything to do. */
export function propagate(graph: Graph): void {
  for (let node = takeReady(graph); node; node = takeReady(graph)) settle(node);
}

function clean(link: Link): void {
  if (link.isDirty) link.to.dirtyDependencies--;
  link.isDirty = false;
  if (link.to.dirtyDependencies === 0) makeReady(link.to);
}

function post(link: Link, message: Message<unknown>): void {
  const { to } = link;
  if (!to.inbox || to.ending) return;
  to.inbox.push([link, message]);
  to.hasNews = true;
}

function sendResolved(node: Node): void {
  node.isDirty = false;
  for (let link = node.firstSink; link; link = link.next) {
    if (link.to.inbox) post(link, RESOLVED);
    clean(link);
  }
  notify(node, RESOLVED);
}

function sendValue(node: Node, value: unknown): void {
  let isUnchanged: boolean;
  try {
    isUnchanged = node.hasValue && node.equals(node.value, value);
  } catch (error) {
    node.held = undefined;
    node.ending = { type: 'ERROR', error };
    return;
  }
  if (isUnchanged) {
    sendResolved(node);
    return;
  }
  node.value = value;
  node.hasValue = true;
  node.isDirty = false;
  for (let link = node.firstSink; link; link = link.next) {
    link.to.hasNews = true;
    if (link.to.inbox) post(link, { type: 'DATA', value });
    clean(link);
  }
  if (node.subscriptions) notify(node, { type: 'DATA', value });
}

function sendEnding(node: Node, ending: Ending): void {
  node.hasEnded = true;
  node.isDirty = false;
  for (let link = node.firstSink; link; link = link.next) {
    const { to } = link;
    to.openDependencies--;
    post(link, ending);
    clean(link);
    if (ending.type === 'ERROR' && !link.isInner) {
      to.ending ??= ending;
      makeReady(to);
    }
  }
  notify(node, ending);
}

/** Sends a value in this wave if the node may, and otherwise holds it for a wave of its own. */
export function offer(node: Node, value: unknown): void {
  if (node.isDirty && !node.locks && !node.held) {
    sendValue(node, value);
    return;
  }
  node.held ??= new Queue();
  node.held.push(value);
}

/** Sends what the node still owes, once it has offered its values. */
export function conclude(node: Node): void {
  if (node.locks || node.hasEnded) return;
  if (node.held) scheduleRelease(node);
  else if (node.ending) sendEnding(node, node.ending);
  else if (node.dirtyDependencies > 0) {
    if (!node.isDirty) scheduleRelease(node);
  } else if (node.isDirty) sendResolved(node);
}

export function settle(node: Node): void {
  if (!node.ending) {
    if (node.dirtyDependencies > 0) return;
    if (node.hasNews) {
      node.hasNews = false;
      try {
        node.run?.();
      } catch (error) {
        node.ending ??= { type: 'ERROR', error };
      }
    }
    if (node.openDependencies === 0) node.ending ??= COMPLETE;
  }
  conclude(node);
}

/** One held value a job, so that a subscriber who pauses the node again stops the rest. */
function release(node: Node): void {
  if (node.locks || node.hasEnded) return;
  const { held } = node;
  if (held) {
    announce(node);
    const value = held.shift();
    if (held.size === 0) node.held = undefined;
    sendValue(node, value);
  } else if (node.dirtyDependencies > 0 && !node.ending) announce(node);
  conclude(node);
  propagate(node.graph);
}

export function scheduleRelease(node: Node): void {
  node.graph.jobs.push(() => release(node));
}

/** TEARDOWN passes locks and endings, and stops only at a merge of which the node is an inner one. */
export function sendTeardown(origin: Node): void {
  if (origin.isTornDown) return;
  const doomed = new Set([origin]);
  const bereft: Node[] = [];
  for (const node of doomed) {
    for (const link of node.links) disconnect(link);
    for (let link = node.firstSink; link; link = node.firstSink) {
      disconnect(link);
      post(link, TEARDOWN);
      if (link.isInner) bereft.push(link.to);
      else doomed.add(link.to);
    }
    node.isTornDown = node.hasEnded = node.isSealed = true;
    node.ending ??= COMPLETE;
    node.hasValue = node.isDirty = false;
    node.value = node.run = node.locks = node.held = node.inbox = undefined;
    notify(node, TEARDOWN);
    node.subscriptions = undefined;
  }
  for (const node of bereft) makeReady(node);
  propagate(origin.graph);
}
