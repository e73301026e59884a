import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { folderWith, POLY } from '../cli.ts';
import { CLEAN_ENV } from './project.ts';

const PAGE = readFileSync('docs/serving.md', 'utf8');
const blocks = (language) =>
  [...PAGE.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'gms'))].map(([, text]) => text);

describeWith(['curl'], 'docs/serving.md', () => {
  it('has commands that work, and shows what they give', async () => {
    const cwd = folderWith({});
    const [start, use] = blocks('sh');
    // The page's port may be taken, so any is used. Nothing here emits a refund, so no request leaves.
    const script = [
      'set -e',
      start.replace(/ &\n$/, ' --port 0 >log &'),
      `trap "kill $!; wait" EXIT`,
      'until [ -s log ]; do kill -0 $!; sleep 0.1; done',
      `URL=$(sed -n '1s/.*"url":"\\([^"]*\\)".*/\\1/p' log)`,
      use.replaceAll('http://127.0.0.1:7659', '$URL'),
    ].join('\n');
    const env = { ...CLEAN_ENV, XDG_CONFIG_HOME: cwd, NODE: process.execPath, POLY, no_proxy: '*' };
    const { stdout } = await promisify(execFile)('sh', ['-c', script.replaceAll('npx --no poly', '"$NODE" "$POLY"')], {
      cwd,
      env,
    });
    expect(JSON.parse(stdout.trimEnd().split('\n').at(-1))).toEqual(JSON.parse(blocks('json')[0]));
  });
});
