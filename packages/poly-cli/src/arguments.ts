import type { Command } from '@poly-lang/api/commands';
import { UsageError } from '@poly-lang/core';
import { isHelp, parseCommand, type Request } from './command-arguments.ts';
import { overview } from './help.ts';
import { likelyCommands } from './mistyped.ts';

export function parseArguments(words: readonly string[], commands: readonly Command[]): Request {
  // `npx --no poly --help` and `--version` are answered by npm, so each is a word too.
  if (['--version', '-V', 'version'].includes(words[0])) return { kind: 'version' };
  if (words[0] === 'help') return parseArguments([...words.slice(1), '--help'], commands);
  if (words.length === 0)
    throw new UsageError(
      'Name a command, as in `poly check`. `poly help` lists them, and `poly docs tutorial` shows the way.',
    );
  if (isHelp(words[0])) return { kind: 'help', text: overview(commands) };

  const command = commands.find(({ name }) => name.split(' ').every((word, at) => word === words[at]));
  if (command) return parseCommand(command, words.slice(command.name.split(' ').length));

  const family = commands.filter(({ name }) => name.startsWith(`${words[0]} `));
  if (family.length > 0 && isHelp(words[1])) return { kind: 'help', text: overview(family) };
  const given = words.slice(0, family.length > 0 ? 2 : 1).join(' ');
  const names = (family.length > 0 ? family : commands).map(({ name }) => name);
  const likely = likelyCommands(
    words,
    commands.map(({ name }) => name),
  ).map((name) => `\`${name}\``);
  const advice = likely.length > 0 ? `did you mean ${likely.join(' or ')}?` : `use one of: ${names.join(', ')}.`;
  throw new UsageError(`\`${given}\` is not a command; ${advice}`);
}
