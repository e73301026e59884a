import { type Command, TASKS } from '@poly-lang/api/commands';
import { columns, EXIT_CODES, examplesPart } from './command-help.ts';

const named = (names: readonly string[], commands: readonly Command[]): Command[] =>
  names.flatMap((name) => commands.find((command) => command.name === name) ?? []);

export function byTask(commands: readonly Command[]): string[] {
  const width = Math.max(...commands.map(({ name }) => name.length));
  return TASKS.flatMap(({ title, commands: names }) => {
    const listed = named(names, commands);
    return listed.length > 0
      ? `${title}:\n${columns(listed.map(({ name, summary }) => [name.padEnd(width), summary]))}`
      : [];
  });
}

export function overview(commands: readonly Command[]): string {
  const leading = TASKS.flatMap(({ commands: names }) => named(names, commands).slice(0, 1));
  return [
    'Poly checks every reachable state of the programs that move your money.',
    'Usage: poly COMMAND [OPTIONS]',
    ...byTask(commands),
    ...examplesPart(leading.flatMap(({ examples }) => examples.slice(0, 1))),
    `Run \`poly COMMAND --help\` for its options, \`poly docs\` for the manual, and \`poly version\` for the version.\n${EXIT_CODES}`,
  ].join('\n\n');
}
