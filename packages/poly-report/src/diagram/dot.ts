import { captionOf, labelOf, type Panel } from './figure.ts';

/** Graphviz reads entities, and escapes such as `\N`, even between quotes. */
const escaped = (text: string): string => text.replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;');

function statements(panel: Panel, prefix: string): string[] {
  const id = (node: number): string => `${prefix}s${node}`;
  return [
    `label="${escaped(captionOf(panel))}";`,
    `${prefix}start [shape=point, width=0.15, label=""];`,
    ...panel.nodes.map(
      (node, at) => `${id(at)} [label="${escaped(labelOf(node))}"${node.terminal ? ', peripheries=2' : ''}];`,
    ),
    ...panel.nodes.flatMap(({ initial }, at) => (initial ? [`${prefix}start -> ${id(at)};`] : [])),
    ...panel.edges.map(
      ({ from, to, actions }) => `${id(from)} -> ${id(to)} [label="${actions.map(escaped).join('\\n')}"];`,
    ),
  ];
}

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

export function toDot(panels: readonly Panel[]): string {
  const body =
    panels.length === 1
      ? statements(panels[0], '')
      : panels.flatMap((panel, at) => [`subgraph cluster_${at} {`, ...indented(statements(panel, `m${at}_`)), '}']);
  return ['digraph poly {', ...indented(['labelloc=t;', 'node [shape=box, style=rounded];', ...body]), '}'].join('\n');
}
