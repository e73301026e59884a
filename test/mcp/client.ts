import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { POLY } from '../cli.ts';

/** The SDK's own client, on a server that it starts. The server sees only `env` and the SDK's few variables. */
export async function connectTo({ command, args, cwd, env }, options = {}) {
  const { XDG_CONFIG_HOME } = process.env;
  const transport = new StdioClientTransport({ command, args, cwd, env: { XDG_CONFIG_HOME, ...env }, stderr: 'pipe' });
  const client = new Client({ name: 'test', version: '1' }, options);
  const faults = [];
  transport.stderr.resume();
  client.onerror = (error) => faults.push(error);
  onTestFinished(() => client.close());
  await client.connect(transport);
  async function call(name, given = {}, more = {}) {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: given }, more);
    return { text: content[0].text, json: structuredContent, isError };
  }
  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { client, call, names, faults, pid: transport.pid };
}

export const connect = (args, { cwd, env, options } = {}) =>
  connectTo({ command: process.execPath, args: [POLY, ...args], cwd, env }, options);
