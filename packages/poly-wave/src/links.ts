import { WaveError } from './messages.ts';
import type { Graph, Link, Node } from './node.ts';

function* sinksOf(node: Node): Iterable<Node> {
  for (let link = node.firstSink; link; link = link.next) yield link.to;
}

function* dependenciesOf(node: Node): Iterable<Node> {
  for (const link of node.links) yield link.from;
}

function* reachable(start: Node, neighbours: (node: Node) => Iterable<Node>): Generator<Node, void> {
  const found = new Set([start]);
  yield start;
  for (const node of found) {
    for (const neighbour of neighbours(node)) {
      found.add(neighbour);
      yield neighbour;
    }
  }
}

/** Searches from both ends in step, so that it costs only as much as the smaller side. */
function closesCycle(from: Node, to: Node): boolean {
  if (!to.firstSink) return from === to;
  const upstream = reachable(from, dependenciesOf);
  for (const below of reachable(to, sinksOf)) {
    const above = upstream.next();
    if (above.done) return false;
    if (below === from || above.value === to) return true;
  }
  return false;
}

export function requireUsable(dependency: Node, graph: Graph): void {
  if (dependency.graph !== graph) throw new WaveError('other-graph');
  if (dependency.isTornDown) throw new WaveError('torn-down');
}

/** Makes `to` depend on `from`, as if it had heard what `from` has sent so far. */
export function connect(from: Node, to: Node, isInner = false): Link {
  requireUsable(from, to.graph);
  if (closesCycle(from, to)) throw new WaveError('cycle');
  const link: Link = { from, to, isInner, isDirty: from.isDirty, previous: from.lastSink, next: undefined };
  if (from.lastSink) from.lastSink.next = link;
  else from.firstSink = link;
  from.lastSink = link;
  to.links.add(link);
  if (link.isDirty) to.dirtyDependencies++;
  if (!from.hasEnded) to.openDependencies++;
  else if (from.ending?.type === 'ERROR' && !isInner) to.ending ??= from.ending;
  return link;
}

export function disconnect(link: Link): void {
  const { from, to, previous, next } = link;
  if (!to.links.delete(link)) return;
  if (previous) previous.next = next;
  else from.firstSink = next;
  if (next) next.previous = previous;
  else from.lastSink = previous;
  if (link.isDirty) to.dirtyDependencies--;
  if (!from.hasEnded) to.openDependencies--;
}
