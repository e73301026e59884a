// What the page, SARIF and the diagram show besides a result: where things are declared, and what a search reached.
import type { Diagnostic } from './result.ts';

export type Region = Pick<Diagnostic, 'file' | 'line' | 'column' | 'endLine' | 'endColumn'>;

/** Where the parts of a machine or configuration are written. */
export interface Outline {
  /** As in `Checked`. */
  readonly name: string;
  readonly kind: 'machine' | 'configuration';
  readonly region: Region;
  readonly properties: ReadonlyMap<string, Region>;
  /** By action; in a configuration by `x.Action`, where `x` is an instance or a whole group. */
  readonly handlers: ReadonlyMap<string, Region>;
}

/** A `require` or `reject` of a handler. */
export interface CheckCount {
  readonly kind: 'require' | 'reject';
  readonly reason: string;
  readonly region: Region;
  /** Inside a `for`, each round counts. */
  readonly reached: number;
  readonly rejected: number;
}

export interface ActionCount {
  readonly name: string;
  readonly region: Region;
  readonly handled: boolean;
  readonly offered: number;
  readonly accepted: number;
  /** How often `terminal` or a `guard all` rejected it before its handler began, by reason. */
  readonly turnedAway: readonly { readonly reason: string; readonly count: number }[];
  readonly checks: readonly CheckCount[];
}

export interface DiagramNode {
  /** The value as a program writes it, or the constructor of a union. Null stands for all values past the limit. */
  readonly label: string | null;
  readonly initial: boolean;
  /** Whether some state with this value is terminal. */
  readonly terminal: boolean;
}

/** `from` and `to` are positions among the nodes. */
export interface DiagramEdge {
  readonly from: number;
  readonly to: number;
  readonly actions: readonly string[];
}

/** What one machine did: alone, or as an instance or a whole group of a configuration. */
export interface Conduct {
  readonly name: string;
  readonly actions: readonly ActionCount[];
  /** The first field, or null in a machine that has none. */
  readonly field: string | null;
  readonly nodes: readonly DiagramNode[];
  readonly edges: readonly DiagramEdge[];
}

export interface Survey {
  /** As in `Checked`. */
  readonly name: string;
  readonly kind: 'machine' | 'configuration';
  readonly file: string;
  /** Those that were explored. */
  readonly states: number;
  /** Accepted steps that leave a type, a domain or the bound on messages. Nothing beyond them is explored. */
  readonly leaving: number;
  /** Why the search ended early, in words that complete "stopped …". */
  readonly stopped: string | null;
  readonly conducts: readonly Conduct[];
}
