import { captionOf, labelOf, type Panel } from './figure.ts';

/** What Mermaid might read as one of its own words, in any letter case. */
const RESERVED =
  /^(?:acc(?:title|descr)|as$|class|click|default|end$|hide|href|note|root|scale|state|style)|direction/i;

/** Mermaid reads marks as syntax, Markdown or HTML, and `direction` as a command wherever it stands. */
const escaped = (text: string): string =>
  text.replace(/[^\p{L}\p{M}\p{N} ,.]|(?<= ) |d(?=irection)/giu, (mark) => `#${mark.codePointAt(0)};`);

function statements({ nodes, edges }: Panel, prefix: string): string[] {
  const labels = nodes.map(labelOf);
  // A made-up id has a `_`, so it cannot be another node's name.
  const isPlain = (label: string): boolean =>
    prefix === '' && /^[A-Za-z][A-Za-z0-9]{0,63}$/.test(label) && !RESERVED.test(label);
  const ids = labels.map((label, at) => (isPlain(label) ? label : `${prefix}s_${at}`));
  return [
    ...labels.flatMap((label, at) => (isPlain(label) ? [] : [`state "${escaped(label)}" as ${ids[at]}`])),
    ...nodes.flatMap(({ initial }, at) => (initial ? [`[*] --> ${ids[at]}`] : [])),
    ...edges.map(({ from, to, actions }) => `${ids[from]} --> ${ids[to]}: ${escaped(actions.join(', '))}`),
    ...nodes.flatMap(({ terminal }, at) => (terminal ? [`${ids[at]} --> [*]`] : [])),
  ];
}

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

function alone(panel: Panel): string[] {
  const warning = panel.caveats.length === 0 ? [] : [`state "${escaped(captionOf(panel))}" as incomplete_`];
  return [`%% ${panel.title}`, ...statements(panel, ''), ...warning];
}

export function toMermaid(panels: readonly Panel[]): string {
  const body =
    panels.length === 1
      ? alone(panels[0])
      : panels.flatMap((panel, at) => [
          `state "${escaped(captionOf(panel))}" as m${at} {`,
          ...indented(statements(panel, `m${at}`)),
          '}',
        ]);
  return ['stateDiagram-v2', ...indented(body)].join('\n');
}
