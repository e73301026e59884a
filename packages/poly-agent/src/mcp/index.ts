// `poly mcp`: the commands that write and check programs, for a coding agent.
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { McpServer } from '@modelcontextprotocol/server';
import { COMMANDS, type Server } from '@poly-lang/api/commands';
import { projectFolder } from '@poly-lang/api/places';
import { installRoot } from '@poly-lang/pins/root';
import { createThreads } from './commands/threads.ts';
import { commandTools } from './commands/tools.ts';
import { serverWith, serveUntilClosed } from './tool.ts';

const GUIDE_URI = 'poly://guide/language';

const instructionsFor = (root: string): string =>
  [
    'Poly is a small language for state machines, with a checker that explores every reachable state.',
    `Read the resource ${GUIDE_URI} before you write a .poly file; \`new\` with \`list\` shows working programs to start from.`,
    'Call `check` after each edit. Only CLEAN is a pass; a finding comes with the shortest run that shows it, and `explain` says what its code means.',
    'Mend the program, and never weaken a property to pass. `grade` shows what the properties would miss.',
    `Paths are from ${root}, and stay inside it. Only a person can admit a program or accept a finding.`,
  ].join(' ');

function withGuide(server: McpServer): McpServer {
  const mimeType = 'text/markdown';
  const about = { title: 'The Poly language', description: 'All of the language, with examples', mimeType };
  server.registerResource('language-guide', GUIDE_URI, about, () => ({
    contents: [{ uri: GUIDE_URI, mimeType, text: readFileSync(join(installRoot(), 'docs', 'language.md'), 'utf8') }],
  }));
  return server;
}

export const serve: Server = async ({ operands, cwd, signal }) => {
  const root = realpathSync.native(projectFolder(operands[0] ?? '.', cwd));
  const threads = createThreads();
  const tools = commandTools(root, COMMANDS, threads);
  await serveUntilClosed(() => withGuide(serverWith('poly', instructionsFor(root), tools)), signal);
  await threads.idle();
  return 0;
};
