import type { Verdict } from './verdict.ts';

/** Every diagnostic code, under the verdict that it calls for. Codes never change their meaning. */
export const CODES = {
  REFUSED: [
    ...(['PL0001', 'PL0901', 'PL0902', 'PL1001', 'PL1002', 'PL1005', 'PL1101', 'PL1201', 'PL1202', 'PL1204'] as const),
    ...(['PL1205', 'PL1206', 'PL1207', 'PL1209', 'PL1401', 'PL1501', 'PL1502', 'PL1503', 'PL1504', 'PL1602'] as const),
    ...(['PL1701', 'PL2101', 'PL2102', 'PL2201', 'PL2301', 'PL2501', 'PL5303', 'PL5403', 'PL6101', 'PL6202'] as const),
    ...(['PL6303', 'PL6304'] as const),
  ],
  FINDINGS: [
    ...(['PL1301', 'PL3001', 'PL3002', 'PL3003', 'PL3004', 'PL3102', 'PL3201', 'PL3301', 'PL4001', 'PL4002'] as const),
    ...(['PL4003', 'PL4004', 'PL4005', 'PL5401', 'PL5402', 'PL5404', 'PL5408', 'PL5409', 'PL6301'] as const),
    ...(['PL6501', 'PL6503'] as const),
  ],
  INCONCLUSIVE: ['PL3901', 'PL3902', 'PL3903', 'PL3904', 'PL5301'],
} as const;

export type Code = (typeof CODES)[keyof typeof CODES][number];

export function verdictOf(code: Code): Verdict {
  if ((CODES.FINDINGS as readonly Code[]).includes(code)) return 'FINDINGS';
  return (CODES.INCONCLUSIVE as readonly Code[]).includes(code) ? 'INCONCLUSIVE' : 'REFUSED';
}
