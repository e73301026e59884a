import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { check_spec_with_cfg, initSync } from 'tla-checker';

export const FORMAL = 'packages/poly-wave/formal';
const STATES_MAX = 100_000;

export interface Verdict {
  readonly success: boolean;
  readonly error_type: string | null;
  readonly error_message: string | null;
  readonly states_explored: number;
  readonly trace: readonly unknown[] | null;
}

initSync({ module: readFileSync(createRequire(import.meta.url).resolve('tla-checker/tla_checker_bg.wasm')) });

export const formal = (file: string): string => readFileSync(`${FORMAL}/${file}`, 'utf8');

export function checkModel(spec: string, cfg: string, constants: object = {}): Verdict {
  return JSON.parse(check_spec_with_cfg(spec, cfg, JSON.stringify(constants), STATES_MAX, STATES_MAX, false, false));
}
