import type { Row } from './measure.ts';

export const AUDIT_ROWS: readonly Row[] = [];
