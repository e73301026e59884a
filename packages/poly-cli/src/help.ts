import { type Command, TASKS } from '@poly-lang/api/commands';

function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}   ${right}`).join('\n');
}

const examplesPart = (examples: Command['examples']): string[] =>
  examples.length > 0 ? [`Examples:\n${columns(examples)}`] : [];

const EXIT_CODES =
  'Exit codes: 0 CLEAN, 1 FINDINGS, 2 REFUSED, INCONCLUSIVE or UNDERPOWERED, 4 could not run, 64 wrong usage.';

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
    `Run \`poly COMMAND --help\` for its options, and \`poly --version\` for the version.\n${EXIT_CODES}`,
  ].join('\n\n');
}

export function usage(command: Command): string {
  return ['poly', command.name, command.operands.usage, '[OPTIONS]'].filter(Boolean).join(' ');
}

export function commandHelp(command: Command): string {
  const options = columns([
    ...command.options.map(({ name, value, help }) => [value ? `--${name} ${value}` : `--${name}`, help] as const),
    ...(command.load ? [['--json', 'Print one JSON object instead of text'] as const] : []),
    ['-h, --help', 'Show this help'],
  ]);
  return [
    `${command.summary}.`,
    `Usage: ${usage(command)}`,
    `Options:\n${options}`,
    ...examplesPart(command.examples),
    `${EXIT_CODES}\nSet NO_COLOR to turn colours off.`,
  ].join('\n\n');
}
