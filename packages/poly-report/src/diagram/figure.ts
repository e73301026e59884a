// What both notations draw.
import { type Conduct, clipped, type DiagramNode, printable, type Survey, showCount } from '@poly-lang/core';

const LABEL_LENGTH_MAX = 120;

export interface Panel extends Pick<Conduct, 'nodes' | 'edges'> {
  readonly title: string;
  /** Why it is not the whole truth. */
  readonly caveats: readonly string[];
}

export const labelOf = ({ label }: DiagramNode): string =>
  printable(clipped(label ?? '… other values', LABEL_LENGTH_MAX));

export function panelsOf(surveys: readonly Survey[]): Panel[] {
  return surveys.flatMap(({ name, kind, states, leaving, stopped, conducts }) =>
    conducts.map(({ name: part, field, nodes, edges }) => ({
      title: printable(`${name}${kind === 'configuration' ? `: ${part}` : ''}${field === null ? '' : ` by ${field}`}`),
      nodes,
      edges,
      caveats: [
        ...(stopped === null ? [] : [`the search was stopped ${stopped}, after ${showCount(states, 'state')}`]),
        ...(nodes.some(({ label }) => label === null)
          ? [`only the first ${showCount(nodes.length - 1, 'value')} can be told apart; raise --max-nodes`]
          : []),
        ...(leaving > 0 ? ['steps that leave a type, a domain or a bound are not drawn; poly check shows them'] : []),
      ],
    })),
  );
}

export const captionOf = ({ title, caveats }: Panel): string =>
  caveats.length === 0 ? title : `${title} (incomplete: ${caveats.join('; ')})`;
