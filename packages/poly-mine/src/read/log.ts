import type { Column, CompactLog } from '../shared/index.ts';

export type DateOrder = 'dmy' | 'mdy' | 'ymd';
export type DecimalMark = 'point' | 'comma';

export interface ReadOptions {
  readonly case?: string;
  readonly activity?: string;
  readonly time?: string;
  readonly person?: string;
  /** In a ledger's export, the machine whose instances are read. */
  readonly machine?: string;
  readonly dates?: DateOrder;
  readonly decimal?: DecimalMark;
  /** Whether the order of the rows stands in for times. */
  readonly fileOrder?: boolean;
  readonly skipBroken?: boolean;
  /** The fields whose text is needed. Of the others, only people and numbers are kept. */
  readonly keepsText?: (field: string) => boolean;
  readonly onProgress?: (line: string) => void;
}

/** Its values are positions in `words`. */
export interface TextColumn extends Column {
  readonly words: readonly string[];
}

export interface ColumnNames {
  readonly case: string | null;
  readonly activity: string | null;
  readonly time: string | null;
  readonly person: string | null;
}

export interface Skipped {
  readonly line: number;
  readonly reason: string;
}

export interface Log extends CompactLog {
  readonly caseIds: readonly string[];
  /** Each event's line in the file. */
  readonly lines: Uint32Array;
  readonly personNames: readonly string[];
  readonly texts: readonly TextColumn[];
  readonly columns: ColumnNames;
  /** Whatever was passed over or assumed. */
  readonly notes: readonly string[];
  readonly skipped: readonly Skipped[];
}
