import type { Row } from './measure.ts';

export const MINE_ROWS: readonly Row[] = [];
