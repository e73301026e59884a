// Runs Python on the package's source, and leaves no byte code in the tree.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

export const PACKAGE = join(import.meta.dirname, '..');

const inherited = Object.entries(process.env).filter(([name]) => !/^(PYTHON|PIP_|POLY_(?!SOAK|SEED))/.test(name));
export const PYTHON_ENV = { ...Object.fromEntries(inherited), PYTHONDONTWRITEBYTECODE: '1' };

export const execute = (program, args, { cwd, env } = {}) =>
  new Promise((resolve) => {
    const options = { cwd, env: { ...PYTHON_ENV, ...env }, maxBuffer: 2 ** 28, timeout: 110_000 };
    const child = execFile(program, args, options, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
  });

export const python = (args, { cwd, env } = {}) =>
  execute('python3', args, { cwd, env: { PYTHONPATH: join(PACKAGE, 'src'), ...env } });

/** Runs one module of this folder's Python tests. A warning, such as of an unclosed socket, fails it. */
export async function expectToPass(module, env = {}) {
  const { status, stderr } = await python(['-W', 'error', '-m', 'unittest', module], { cwd: import.meta.dirname, env });
  expect(stderr).toMatch(/^\.+\n-+\nRan \d+ tests? in .*\n\nOK\n$/);
  expect(status).toBe(0);
}

/** Runs one of the examples in docs/python.md, which must print the text that follows it. */
export async function expectExampleToWork(at, env = {}, adapt = (code) => code) {
  const examples = readFileSync('docs/python.md', 'utf8').matchAll(/^```python\n(.*?)^```\n\n```text\n(.*?)^```$/gms);
  const [, code, stdout] = [...examples][at];
  expect(await python(['-c', adapt(code)], { env })).toEqual({ status: 0, stdout, stderr: '' });
}
