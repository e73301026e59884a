import { Failure } from '@poly-lang/core';
import { decodeText } from '@poly-lang/pins/files';
import { readIfThere } from './disk.ts';

const [INTERRUPT, END_OF_INPUT, ERASE_LINE] = ['\x03', '\x04', '\x15'];

/** From `variable`, or from the first line of the file that `variable_FILE` names. */
function passphraseFromEnvironment(variable: string): string | undefined {
  const { [variable]: text, [`${variable}_FILE`]: path } = process.env;
  if (text || !path) return text || undefined;
  const bytes = readIfThere(path);
  if (!bytes) throw new Failure(`${variable}_FILE names ${path}, and there is no such file. Check the path.`);
  return decodeText(bytes).split(/\r?\n/)[0];
}

/** Shows nothing of what is typed. */
function prompt(question: string, variable: string): Promise<string> {
  const { stdin, stderr } = process;
  if (!stdin.isTTY) {
    throw new Failure(
      `${question} is needed, and there is no terminal to ask at. In a script, set ${variable} or ${variable}_FILE.`,
    );
  }
  stdin.setRawMode(true).setEncoding('utf8');
  stderr.write(`${question}: `);
  return new Promise((resolve, reject) => {
    const typed: string[] = [];
    function finish(isEntered: boolean, ahead = ''): void {
      stdin.off('data', onData).off('end', onEnd).setRawMode(false).pause();
      if (ahead) stdin.unshift(ahead);
      stderr.write('\n');
      if (isEntered) resolve(typed.join(''));
      else reject(new Failure('No passphrase was given, and nothing was signed.'));
    }
    const onEnd = (): void => finish(false);
    function onData(text: string): void {
      const [, line, end, ahead] = /^([^\r\n]*)(\r\n?|\n)?(.*)$/s.exec(text) as string[];
      for (const key of line) {
        if (key === '\x7f' || key === '\b') typed.pop();
        else if (key === ERASE_LINE) typed.length = 0;
        else typed.push(key);
      }
      if (line.includes(INTERRUPT) || line.includes(END_OF_INPUT)) finish(false);
      else if (end) finish(true, ahead);
    }
    stdin.on('data', onData).on('end', onEnd).resume();
  });
}

const VARIABLE = 'POLY_PASSPHRASE';

export async function askPassphrase(name: string): Promise<string> {
  return passphraseFromEnvironment(VARIABLE) ?? prompt(`The passphrase of the key ${name}`, VARIABLE);
}

/** The variable that answers in the person's place, if one is set. */
export const passphraseVariable = (): string | undefined =>
  [VARIABLE, `${VARIABLE}_FILE`].find((name) => process.env[name]);

/** `variable` is where a script gives it. */
export async function askNewPassphrase(name: string, variable: string, passed?: string): Promise<string> {
  const given = passed ?? passphraseFromEnvironment(variable);
  const passphrase = given ?? (await prompt(`A passphrase for the new key ${name}`, variable));
  if (passphrase.trim() === '')
    throw new Failure("A person's key needs a passphrase, or an agent that can read the file could sign as them.");
  if (given === undefined && passphrase !== (await prompt('The same again', variable)))
    throw new Failure('The two passphrases differ, and no key was made. Try again.');
  return passphrase;
}
