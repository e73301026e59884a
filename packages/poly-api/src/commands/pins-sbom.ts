import { resolve } from 'node:path';
import { jsonText, sbom } from '@poly-lang/audit';
import type { Runner } from './command.ts';

export const run: Runner = async ({ operands, cwd }) => {
  const document = await sbom(resolve(cwd, operands[0] ?? '.'));
  return { exitCode: 0, json: document, text: () => jsonText(document) };
};
