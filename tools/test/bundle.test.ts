import { SourceMap } from 'node:module';
import { build } from 'esbuild';
import { expect, it } from 'vitest';
import { BUNDLE } from '../bundle.ts';
import { bundledFolders } from '../product/bundled.ts';

/** It is not published apart, and has the SDK's licence. */
const SDKS_OWN_PART = '@modelcontextprotocol/core-internal';

const packageOf = (path = '') => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [];

/** The packages whose code is in the MCP server, and that no licence or SBOM would list. Libraries' source maps tell. */
async function unlisted(plugins) {
  const { outputFiles, metafile } = await build({
    ...BUNDLE,
    entryPoints: { mcp: BUNDLE.entryPoints['agent-mcp'] },
    plugins,
    splitting: false,
    minify: false,
    sourcemap: true,
    sourcesContent: false,
    write: false,
  });
  const payload = JSON.parse(outputFiles.find(({ path }) => path.endsWith('.map')).text);
  const map = new SourceMap(payload);
  const found = payload.mappings
    .split(';')
    .flatMap((_, line) => packageOf(map.findEntry(line, Number.MAX_SAFE_INTEGER).originalSource));
  const listed = [SDKS_OWN_PART, ...bundledFolders(metafile).flatMap((folder) => packageOf(folder))];
  return [...new Set(found)].filter((name) => !listed.includes(name)).sort();
}

it('ships none of the libraries that the MCP SDK holds copies of', async () => {
  expect(await unlisted(BUNDLE.plugins)).toEqual([]);
  const plain = BUNDLE.plugins.filter(({ name }) => name !== 'sdk-without-copies');
  expect(await unlisted(plain)).toEqual(expect.arrayContaining(['ajv', 'content-type']));
});
