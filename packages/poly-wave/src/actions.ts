// What callers do to a graph. Each action is a job. One asked for during a wave waits until that wave is over,
// so no function or subscriber ever sees a wave start inside another.
import { COMPLETE, DIRTY, type Ending, type Message, TEARDOWN, WaveError } from './messages.ts';
import type { Batch, Graph, Job, Node, Subscription } from './node.ts';
import { announce, conclude, notify, offer, propagate, scheduleRelease, sendTeardown, tell } from './waves.ts';

function runJobs(graph: Graph): void {
  if (graph.isBusy || graph.batch) return;
  graph.isBusy = true;
  try {
    while (graph.jobs.size > 0) graph.jobs.shift()();
  } finally {
    graph.isBusy = false;
  }
  const { failure } = graph;
  graph.failure = undefined;
  if (failure) throw failure.error;
}

/** Does `work` at once, even during a wave, and then any jobs that it asked for. */
export function atOnce(graph: Graph, work: Job): void {
  const wasBusy = graph.isBusy;
  graph.isBusy = true;
  try {
    work();
  } finally {
    graph.isBusy = wasBusy;
  }
  runJobs(graph);
}

function request(graph: Graph, job: Job): void {
  graph.jobs.push(job);
  runJobs(graph);
}

function requestEnd(node: Node, job: Job): void {
  node.isSealed = true;
  if (node.graph.batch) node.graph.batch.after.push(job);
  else request(node.graph, job);
}

function write(node: Node, value: unknown): void {
  if (node.ending) return;
  offer(node, value);
  conclude(node);
}

/** Gives a source a value. After the source has ended, it does nothing. */
export function emit<T>(node: Node<T>, value: NoInfer<T>): void {
  if (node.run) throw new WaveError('not-a-source');
  if (node.isSealed) return;
  const { graph } = node;
  if (graph.batch) {
    graph.batch.writes.set(node, value);
    return;
  }
  request(graph, () => {
    if (!node.ending) announce(node);
    write(node, value);
    propagate(graph);
  });
}

function sendBatch(graph: Graph, { writes }: Batch): void {
  for (const node of writes.keys()) if (!node.ending) announce(node);
  for (const [node, value] of writes) write(node, value);
  propagate(graph);
}

/**
 * Nothing is sent until the outermost batch is over, even if `work` throws. Then locks change, one wave carries
 * the last value of each source, endings and teardowns follow, and what was held is released.
 */
export function batch<T>(graph: Graph, work: () => T): T {
  if (graph.batch) return work();
  const opened: Batch = { writes: new Map(), after: [] };
  graph.batch = opened;
  try {
    return work();
  } finally {
    graph.batch = undefined;
    graph.jobs.push(() => sendBatch(graph, opened));
    for (const job of opened.after) graph.jobs.push(job);
    runJobs(graph);
  }
}

export function pause(node: Node, id: string): void {
  request(node.graph, () => {
    if (node.hasEnded || node.locks?.has(id)) return;
    node.locks ??= new Set();
    node.locks.add(id);
    notify(node, { type: 'PAUSE', id });
  });
}

export function resume(node: Node, id: string): void {
  request(node.graph, () => {
    if (!node.locks?.delete(id)) return;
    if (node.locks.size === 0) {
      node.locks = undefined;
      scheduleRelease(node);
    }
    notify(node, { type: 'RESUME', id });
  });
}

function end(node: Node, ending: Ending): void {
  requestEnd(node, () => {
    if (node.ending) return;
    node.ending = ending;
    conclude(node);
    propagate(node.graph);
  });
}

export const complete = (node: Node): void => end(node, COMPLETE);

export const fail = (node: Node, error: unknown): void => end(node, { type: 'ERROR', error });

/** Disconnects the node and all that depends on it, and drops their values, locks and subscribers. */
export const teardown = (node: Node): void => requestEnd(node, () => sendTeardown(node));

/** The shortest history that leaves a node as this one is, so that a late subscriber too hears a lawful stream. */
function greeting(node: Node): Message<unknown>[] {
  if (node.isTornDown) return [TEARDOWN];
  const messages: Message<unknown>[] = node.hasValue ? [DIRTY, { type: 'DATA', value: node.value }] : [];
  for (const id of node.locks ?? []) messages.push({ type: 'PAUSE', id });
  if (node.isDirty) messages.push(DIRTY);
  if (node.hasEnded && node.ending) messages.push(node.ending);
  return messages;
}

/** Calls `listener` with the cached value, and then with each message that the node sends. Returns how to stop. */
export function subscribe<T>(node: Node<T>, listener: (message: Message<T>) => void): () => void {
  const subscription: Subscription = { listener, isOpen: true };
  atOnce(node.graph, () => {
    node.subscriptions ??= [];
    node.subscriptions.push(subscription);
    for (const message of greeting(node)) tell(node.graph, subscription, message);
  });
  return () => {
    subscription.isOpen = false;
    node.subscriptions = node.subscriptions?.filter(({ isOpen }) => isOpen);
  };
}
