// Does what a page says, in order, as its reader would. README.md in this folder has the rules.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { freePort } from '../../tools/postgres.ts';
import { PLAIN_ENV, POLY } from '../cli.ts';
import { applyDiff, readCommands, readSteps } from './markdown.ts';
import { openShell, quoted } from './shell.ts';
import { matchShown, withRealIds } from './shown.ts';

/** For `describeWith`. */
export const SHELL_PROGRAMS = ['bash', 'env', 'cat', 'mkdir'];

const POLY_PORT = 7659;
const PATIENCE = { timeout: 40_000, interval: 50 };

function put(path, text, mode) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

/** The real npx takes half a second to find Poly, and keeps an option that comes before the command. A server gets a free port in place of its default. */
const standIns = (port) => ({
  npx: `[[ "$1 $2" == '--no poly' && $3 != -* ]] || { echo 'Write: npx --no poly COMMAND' >&2; exit 127; }\nexec poly "\${@:3}"`,
  poly: `[[ $1 == run && " $* " != *' --port'* && " $* " != *' --mcp '* ]] && set -- "$@" --port ${port}
exec ${quoted(process.execPath)} ${quoted(POLY)} "$@"`,
});

function environment(root, env) {
  const inherited = Object.entries(PLAIN_ENV).filter(([name]) => !/^(POLY_|npm_(?!config_))/.test(name));
  return {
    ...Object.fromEntries(inherited),
    PATH: [join(root, 'bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
    XDG_CONFIG_HOME: join(root, 'config'),
    POLY_PASSPHRASE: 'a passphrase for a test',
    POLY_NEW_PASSPHRASE: 'a passphrase for a test',
    no_proxy: '127.0.0.1,localhost',
    ...env,
  };
}

/** Each list in `setUp` names commands by a part of their text. */
export async function openPage(page, setUp = {}) {
  const { files = {}, env, ports = [], programs = {}, exits = {} } = setUp;
  const { servers = [], repeated = [], skipped = [] } = setUp;
  const isSkipped = Array.isArray(skipped) ? (command) => skipped.some((part) => command.includes(part)) : skipped;
  const steps = readSteps(readFileSync(page, 'utf8'));
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'poly-page-')));
  const [ids, words, input, freePorts] = [[], { ...setUp.words }, { ...setUp.input }, {}];
  let folder = join(root, 'work');

  for (const port of [POLY_PORT, ...ports]) freePorts[port] = await freePort();
  const real = (text) =>
    Object.entries(words)
      .reduce((changed, [word, meaning]) => changed.replaceAll(word, () => meaning), text)
      .replaceAll(/\b\d{4,5}\b/g, (number) => freePorts[number] ?? number);
  for (const name of ['work', 'scratch']) mkdirSync(join(root, name));
  for (const [path, text] of Object.entries(files)) put(join(folder, path), text);
  for (const [name, script] of Object.entries({ ...standIns(freePorts[POLY_PORT]), ...programs }))
    if (script !== null) put(join(root, 'bin', name), `#!/usr/bin/env bash\n${script}\n`, 0o755);

  const shell = openShell({ cwd: folder, env: environment(root, env), scratch: join(root, 'scratch') });
  onTestFinished(async ({ task }) => {
    await shell.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    if (task.result.state !== 'fail') expect(steps, `what was left undone of ${page}`).toEqual([]);
  });

  async function execute(command, typed) {
    const result = await shell.run(command, typed);
    folder = result.folder;
    return result;
  }

  function compare(shown, printed, where) {
    if (shown === undefined) return;
    const found = matchShown(real(shown), printed);
    if (!found) expect(printed, where).toBe(real(shown));
    ids.push(...found);
  }

  /** A job has started once it has printed what the page shows, or else its first line. Poly's server first says that it listens. */
  async function start(command, shown, where) {
    const { read } = await execute(command.replace(/ *&?$/, ' &'));
    const ready = /\bpoly run\b/.test(command) ? /"listening"/ : /\n/;
    let isAlive = true;
    await vi.waitUntil(async () => {
      isAlive = (await execute('kill -0 $!')).status === 0;
      return !isAlive || ready.test(read());
    }, PATIENCE);
    expect(isAlive, `${where} has ended:\n${read()}`).toBe(true);
    if (shown) await vi.waitFor(() => compare(`${shown}…\n`, read(), where), PATIENCE);
    return read();
  }

  async function run({ line, command: written, shown, status }) {
    const isNamed = (part) => written.includes(part);
    const settingIn = (table) => table[Object.keys(table).find(isNamed)];
    const kept = written.split(' && ').filter((part) => !isSkipped(part));
    if (kept.length === 0) return '';
    const [command, where] = [withRealIds(real(kept.join(' && ')), ids), `${page}:${line}: ${written}`];
    if (command.endsWith('&') || servers.some(isNamed)) return start(command, shown, where);
    async function attempt() {
      const result = await execute(command, settingIn(input));
      expect(result.status, `the exit status of ${where}\n${result.read()}`).toBe(settingIn(exits) ?? status);
      compare(shown, result.read(), where);
      return result.read();
    }
    return repeated.some(isNamed) ? vi.waitFor(attempt, PATIENCE) : attempt();
  }

  const read = (path) => readFileSync(resolve(folder, path), 'utf8');
  const write = (path, text, mode) => put(resolve(folder, path), text, mode);

  async function take(count) {
    let printed = '';
    for (const step of steps.splice(0, count)) {
      if (step.kind === 'run') printed = await run(step);
      else write(step.file, step.kind === 'write' ? real(step.text) : applyDiff(read(step.file), real(step.text)));
    }
    return printed;
  }

  function stepsBefore(part) {
    const at = steps.findIndex(({ command }) => command?.includes(part));
    if (at < 0) throw new Error(`No command that is left in ${page} has \`${part}\`.`);
    return at;
  }

  return {
    /** Placeholders of the page, and what to type for each. */
    words,
    input,
    ports: freePorts,
    read,
    write,
    path: (path) => resolve(folder, path),
    /** These three go on through the page, and give what the last command printed. */
    upTo: (part) => take(stepsBefore(part)),
    through: (part) => take(stepsBefore(part) + 1),
    toEnd: () => take(steps.length),
    /** Commands of the manual's prose, written as in an `sh` block. commands.test.ts looks for these calls. */
    async type(text) {
      let printed = '';
      for (const each of readCommands({ language: 'sh', line: 0, text }))
        printed = await run({ ...each, line: 'prose', command: each.command.trim() });
      return printed;
    },
    /** A server that is not on the page. */
    start: (command) => start(command, undefined, command),
    /** A command that is not on the page, in the same shell. */
    async sh(command, status = 0) {
      const result = await execute(command);
      expect(result.status, `the exit status of ${command}\n${result.read()}`).toBe(status);
      return result.read().trimEnd();
    },
  };
}
