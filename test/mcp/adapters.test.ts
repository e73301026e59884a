import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { withOwnConfiguration } from '../admission/projects.ts';
import { folderWith, POLY } from '../cli.ts';
import { connectTo } from './client.ts';
import { deskWithBot } from './desk.ts';

withOwnConfiguration();

const ADAPTERS = 'tools/adapters';
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((path) => join(folder, path))
    .filter((path) => !/node_modules|__pycache__|_cache/.test(path) && statSync(path).isFile());

it('adapters are JSON and Markdown only, for four hosts', () => {
  expect(filesIn(ADAPTERS).filter((path) => !/\.(json|md)$/.test(path))).toEqual([]);
  const hosts = readdirSync(ADAPTERS).filter((name) => !name.endsWith('.md'));
  expect(hosts).toEqual(['claude-code', 'cursor', 'plain', 'vscode']);
});

describeWith(['npx', 'sh'], 'what an adapter names', () => {
  it('starts, and serves the project', async () => {
    const root = await deskWithBot();
    mkdirSync(join(root, 'node_modules/.bin'), { recursive: true });
    writeFileSync(join(root, 'package.json'), '{}');
    writeFileSync(join(root, 'node_modules/.bin/poly'), `#!${process.execPath}\nimport(${JSON.stringify(POLY)});\n`, {
      mode: 0o755,
    });
    const elsewhere = folderWith({});
    const files = filesIn(ADAPTERS).filter((path) => path.endsWith('.json'));
    expect(files).toHaveLength(8);
    for (const file of files) {
      const filled = readFileSync(file, 'utf8').replace(/\$\{workspaceFolder\}|\/path\/to\/project/g, root);
      const [entry] = Object.values(JSON.parse(filled)[file.includes('vscode') ? 'servers' : 'mcpServers']);
      // Only this host is known to start a server in the project.
      const cwd = entry.cwd ?? (file.includes('claude-code') ? root : elsewhere);
      const env = { npm_config_offline: 'true', npm_config_update_notifier: 'false', npm_config_cache: elsewhere };
      const { call, client } = await connectTo({ ...entry, cwd, env });
      const { json } = await (file.endsWith('run.json')
        ? call('create', { machine: 'Desk' })
        : call('format', { check: true }));
      expect(json.machine ?? json.files[0].file, file).toBe(file.endsWith('run.json') ? 'refunds.Desk' : 'main.poly');
      await client.close();
    }
  });
});

/** The protocol libraries of LSP have an editor in their names, and serve every editor. The parser has a type `Cursor`. */
const HOSTS = [
  /claude|anthropic|copilot|windsurf|codex|openai|gemini|\bcline\b|visual studio|vs ?code(?!-(languageserver|jsonrpc|textmate|oniguruma|uri)\b)/i,
  /(\/\/|#| \*|\/\*\*).* Cursor\b|['"]Cursor\b|['"`/]\.cursor|CURSOR_(TRACE|AGENT)|['"]cursor['"] *[=:]==?|=== ['"]cursor['"]/,
];

const namingHosts = (folder) =>
  filesIn(folder).filter((path) =>
    HOSTS.some((host) => host.test(`${path.slice(folder.length)}\n${readFileSync(path, 'utf8')}`)),
  );

it('no package names a host, or depends on its SDK', () => {
  expect(filesIn('packages')).toContain('packages/poly-agent/src/mcp/index.ts');
  expect(namingHosts('packages')).toEqual([]);
});

it.each([
  ['src/a.ts', 'if (process.env.CLAUDECODE) {}'],
  ['src/a.ts', "import * as editor from 'vscode';"],
  ['src/a.ts', "join(root, '.cursor', 'mcp.json')"],
  ['src/a.ts', "if (client === 'cursor') {}"],
  ['src/a.py', '# Cursor sends this twice.'],
  ['src/a.ts', '// As VS Code does.'],
  ['src/claude.ts', ''],
  ['package.json', '{ "dependencies": { "@anthropic-ai/sdk": "1.0.0" } }'],
])('a host is found in %s: %s', (path, text) => {
  const folder = folderWith({ [path]: text, 'src/fine.ts': "import 'vscode-languageserver'; let cursor = 0;" });
  expect(namingHosts(folder)).toEqual([join(folder, path)]);
});
