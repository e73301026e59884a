// `poly new` in this process, with a launch that gives scripted replies. For tests of how drafts are judged.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { launch } from '@poly-lang/pins/launch';
import { vi } from 'vitest';
import { run } from '../../packages/poly-api/src/commands/new.ts';
import { folderWith } from '../cli.ts';

vi.mock('@poly-lang/pins/launch', async (original) => ({
  ...(await original()),
  readDrafterPin: () => ({ program: { path: '/drafter' }, profile: 'plain', reply: { kind: 'text' } }),
  launch: vi.fn(),
}));

/** The last reply is repeated. Nothing is graded, since these drafts are too small to pass. */
export async function draft(replies, options = {}) {
  const [cwd, prompts] = [folderWith({}), []];
  launch.mockImplementation(async (_, [prompt]) => {
    const reply = replies[Math.min(prompts.push(prompt), replies.length) - 1];
    return { ok: true, record: { ended: 'completed' }, stdout: Buffer.from(reply), stderr: Buffer.alloc(0) };
  });
  const { exitCode, json } = await run({
    operands: ['p', 'gift cards'],
    options: { min: '0', ...options },
    cwd,
    signal: new AbortController().signal,
    onProgress: () => {},
  });
  const kinds = json.rounds.map(({ verdict, objections }) =>
    [verdict, ...objections.map(({ kind }) => kind)].join(' '),
  );
  const read = (path) => readFileSync(join(cwd, path), 'utf8');
  return { report: { status: exitCode, ...json }, kinds, prompts, read };
}
