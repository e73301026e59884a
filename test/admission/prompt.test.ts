import { PassThrough } from 'node:stream';
import { afterEach, expect, it, vi } from 'vitest';
import { askNewPassphrase, askPassphrase } from '../../packages/poly-api/src/admission/passphrase.ts';
import { withOwnConfiguration } from './projects.ts';

withOwnConfiguration();
afterEach(() => vi.restoreAllMocks());

function terminalTyping(keys) {
  const [modes, shown] = [[], []];
  const stdin = Object.assign(new PassThrough(), { isTTY: true, setRawMode: (mode) => modes.push(mode) && stdin });
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(stdin);
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => shown.push(text));
  stdin.write(keys);
  return { modes, shown };
}

it('a passphrase can be edited as it is typed, and is never shown', async () => {
  const terminal = terminalTyping('no\x15hors🐎\x7fe\r');
  expect(await askPassphrase('alice')).toBe('horse');
  expect(terminal).toEqual({ modes: [true, false], shown: ['The passphrase of the key alice: ', '\n'] });
});

it('Ctrl-C gives up, and gives the terminal back', async () => {
  const { modes } = terminalTyping('hor\x03');
  await expect(askPassphrase('alice')).rejects.toThrow('No passphrase was given');
  expect(modes).toEqual([true, false]);
});

it('a new passphrase is typed twice', async () => {
  terminalTyping('horse\rhorse\r');
  expect(await askNewPassphrase('alice', 'POLY_PASSPHRASE')).toBe('horse');
  terminalTyping('horse\rhouse\r');
  await expect(askNewPassphrase('alice', 'POLY_PASSPHRASE')).rejects.toThrow('differ');
});
