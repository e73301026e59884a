import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith, poly } from '../cli.ts';
import { CLEAN_ENV } from './project.ts';

it("in a new project, the concierge's day meets each refusal, stays up for the console, and leaves nothing", async () => {
  const [cwd, scratch] = [folderWith({ 'package.json': '{ "type": "commonjs" }' }), folderWith({})];
  const env = { ...CLEAN_ENV, TMPDIR: scratch, XDG_CONFIG_HOME: scratch };
  mkdirSync(join(cwd, 'node_modules/@poly-lang'), { recursive: true });
  symlinkSync(resolve('.'), join(cwd, 'node_modules/@poly-lang/poly'));
  poly(['new', 'desk', '--seed', 'concierge'], { cwd, env });

  const demo = spawn(process.execPath, ['desk/demo.js', '--keep'], { cwd, env });
  const closed = once(demo, 'close');
  let output = '';
  const isUp = new Promise<void>((resume) => {
    for (const stream of [demo.stdout, demo.stderr])
      stream.on('data', (text) => {
        output += text;
        if (output.includes('Ctrl-C')) resume();
      });
  });
  try {
    await Promise.race([isUp, closed]);
    expect(output).toMatch(/The console is at http:\/\/127\.0\.0\.1:\d+\/console\/#code=/);
    const [page] = await once(get(/is at (\S+)/.exec(output)[1], { agent: false }), 'response');
    expect(page.resume().statusCode).toBe(200);
  } finally {
    demo.kill('SIGINT');
  }
  expect((await closed)[0]).toBe(0);
  expect(output).toMatch(/Completed as duplicate of intent \S+, under its `once per`$/m);
  expect(output.match(/(?<=(DENIED|ESCALATED) by )\w+|duplicate/g).join(' ')).toBe(
    'grant mandate origin memory memory policy policy duplicate budget',
  );
  expect(output).toContain(/```console\n(.*?)```/s.exec(readFileSync('seeds/concierge/README.md', 'utf8'))[1]);
  expect([readdirSync(scratch), readdirSync(join(cwd, 'desk'))]).toEqual([[], readdirSync('seeds/concierge')]);
}, 180_000);
