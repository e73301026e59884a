// What the two servers share: a tool, the reading of its arguments, and the connection.
import {
  type CallToolResult,
  fromJsonSchema,
  type jsonSchemaValidator,
  McpServer,
  type ServerContext,
  type ToolAnnotations,
} from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { didYouMean, isObject, type JsonObject, printable, showNumber } from '@poly-lang/core';
import manifest from '../../package.json' with { type: 'json' };

/** A model reads the text whole, and a client drops the connection at a message of 10 MiB. */
const [TEXT_LENGTH_MAX, JSON_LENGTH_MAX] = [100_000, 1_000_000];

export interface Answer {
  readonly text: string;
  readonly json: object;
  readonly isError: boolean;
}

export interface Tool {
  readonly name: string;
  readonly description: string;
  /** The JSON Schema of each argument. */
  readonly parameters: Readonly<Record<string, JsonObject>>;
  readonly required: readonly string[];
  readonly annotations: ToolAnnotations;
  /** Each argument is a known one, of its schema's `type`. What is inside an object is the tool's to judge. */
  readonly call: (args: JsonObject, context: ServerContext) => Promise<Answer>;
}

const isText = (value: unknown): boolean => typeof value === 'string';

const TYPES: Readonly<Record<string, readonly [noun: string, fits: (value: unknown) => boolean]>> = {
  string: ['a string', isText],
  boolean: ['true or false', (value) => typeof value === 'boolean'],
  integer: ['a whole number', Number.isSafeInteger],
  number: ['a number', Number.isFinite],
  array: ['a list of strings', (value) => Array.isArray(value) && value.every(isText)],
  object: ['an object', isObject],
};

function whyUnfit({ parameters, required }: Tool, args: JsonObject): string | undefined {
  const known = Object.keys(parameters);
  const otherwise = known.length > 0 ? `use any of: ${known.join(', ')}.` : 'it takes none.';
  for (const [name, value] of Object.entries(args)) {
    if (!known.includes(name)) return `there is no argument \`${name}\`; ${didYouMean(name, known) ?? otherwise}`;
    const [noun, fits] = TYPES[String(parameters[name].type)];
    if (!fits(value)) return `\`${name}\` must be ${noun}.`;
  }
  const missing = required.find((name) => !Object.hasOwn(args, name));
  return missing && `\`${missing}\` is needed.`;
}

/** In place of the SDK's own, whose messages name neither a stray argument nor the fix. */
const validatorOf = (tool: Tool): jsonSchemaValidator => ({
  getValidator:
    <Args>() =>
    (args: unknown) => {
      const errorMessage = whyUnfit(tool, args as JsonObject);
      return errorMessage === undefined
        ? { valid: true, data: args as Args, errorMessage }
        : { valid: false, data: undefined, errorMessage: printable(errorMessage) };
    },
});

export function resultOf({ text, json, isError }: Answer): CallToolResult {
  const half = TEXT_LENGTH_MAX / 2;
  const gap = `\n[${showNumber(text.length - TEXT_LENGTH_MAX)} characters are left out. Ask for less at a time.]\n`;
  // A verdict comes last.
  const shown = text.length > TEXT_LENGTH_MAX ? text.slice(0, half) + gap + text.slice(-half) : text;
  const isSmall = (value: unknown, share = 1): boolean =>
    (JSON.stringify(value)?.length ?? 0) <= JSON_LENGTH_MAX * share;
  const entries = Object.entries(json);
  const large = isSmall(json) ? [] : entries.filter(([, value]) => !isSmall(value, 1 / entries.length));
  const kept = Object.fromEntries(entries.filter((entry) => !large.includes(entry)));
  return {
    content: [{ type: 'text', text: shown.replace(/\p{Cs}/gu, '') }],
    structuredContent: large.length > 0 ? { ...kept, leftOut: large.map(([key]) => key) } : kept,
    isError,
  };
}

export function serverWith(name: string, instructions: string, tools: readonly Tool[]): McpServer {
  const server = new McpServer({ name, version: manifest.version }, { instructions });
  for (const tool of tools) {
    const { description, parameters: properties, required, annotations } = tool;
    const schema = { type: 'object', properties, required: [...required], additionalProperties: false } as const;
    const inputSchema = fromJsonSchema<JsonObject>(schema, validatorOf(tool));
    server.registerTool(tool.name, { description, inputSchema, annotations }, async (args, context) =>
      resultOf(await tool.call(args, context)),
    );
  }
  return server;
}

/** Settles when the client has gone, or `signal` is aborted. Calls that are under way are then cancelled. */
export async function serveUntilClosed(makeServer: () => McpServer, signal: AbortSignal): Promise<void> {
  const transport = new StdioServerTransport();
  const onerror = ({ message }: Error): void => void process.stderr.write(`poly: ${printable(message)}\n`);
  const connection = serveStdio(makeServer, { transport, onerror });
  await new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
    if (signal.aborted) resolve();
    signal.addEventListener('abort', () => resolve());
  });
  await connection.close();
}
