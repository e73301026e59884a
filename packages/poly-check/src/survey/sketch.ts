import { type Conduct, type MachineDescription, showValue, unionParts, type Value } from '@poly-lang/core';

/** Of a value of the first field. */
export function nodeLabel({ fields }: MachineDescription, value: Value): string {
  const shape = fields[0]?.shape;
  if (!shape) return 'no fields';
  return shape.kind === 'union' ? shape.constructors[unionParts(value)[0]].name : showValue(shape, value);
}

/** Gathers a machine's diagram by first field. */
export class Sketch {
  private readonly description: MachineDescription;
  private readonly nodesMax: number;
  private readonly positions = new Map<string | null, number>();
  private readonly nodes: { label: string | null; initial: boolean; terminal: boolean }[] = [];
  /** For each node, the actions that lead to each other. */
  private readonly edges: Map<number, Set<number>>[] = [];

  constructor(description: MachineDescription, nodesMax: number) {
    this.description = description;
    this.nodesMax = nodesMax;
  }

  /** Once it is, every new value goes to one last node. */
  get isFull(): boolean {
    return this.nodes.length > this.nodesMax;
  }

  /** The node of a value of the first field. */
  nodeOf(value: Value): number {
    const own = nodeLabel(this.description, value);
    const label = this.positions.has(own) || this.nodes.length < this.nodesMax ? own : null;
    const known = this.positions.get(label);
    if (known !== undefined) return known;
    this.positions.set(label, this.nodes.length);
    this.edges.push(new Map());
    return this.nodes.push({ label, initial: false, terminal: false }) - 1;
  }

  note(node: number, role: 'initial' | 'terminal'): void {
    this.nodes[node][role] = true;
  }

  connect(from: number, to: number, action: number): void {
    const actions = this.edges[from].get(to);
    if (actions) actions.add(action);
    else this.edges[from].set(to, new Set([action]));
  }

  finish(): Pick<Conduct, 'field' | 'nodes' | 'edges'> {
    const { fields, actions } = this.description;
    const edges = this.edges.flatMap((targets, from) =>
      [...targets].map(([to, taken]) => ({
        from,
        to,
        actions: [...taken].sort((a, b) => a - b).map((at) => actions[at].name),
      })),
    );
    return { field: fields[0]?.name ?? null, nodes: this.nodes, edges };
  }
}
