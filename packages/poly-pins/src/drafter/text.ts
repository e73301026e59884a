import { printable, showDuration, showNumber } from '@poly-lang/core';
import { installRoot } from '../install-root.ts';
import { shellWord } from '../shell-word.ts';
import { tableLines } from '../table.ts';
import { type DrafterPin, PIN_COMMAND } from './pin-file.ts';
import { shippedProfiles } from './profile.ts';

export const howToPin = (): string[] => [
  `To have a model draft programs, pin the program that talks to it. The profiles are ${printable(shippedProfiles(installRoot()).join(' and '))}.`,
  `  ${PIN_COMMAND}`,
];

export function pinLines(pin: DrafterPin): string[] {
  const { program, interpreter } = pin;
  const set = Object.entries(pin.setVariables).map(([name, value]) => `${name}=${shellWord(value)}`);
  const runBy = interpreter && [interpreter.path, ...interpreter.argv].map(shellWord).join(' ');
  const rows = [
    ['program', program.path],
    ['', `SHA-256 ${program.sha256}`],
    ...(runBy
      ? [
          ['run by', runBy],
          ['', `SHA-256 ${interpreter.sha256}`],
        ]
      : []),
    ['profile', pin.profile],
    ['arguments', pin.argv.map(shellWord).join(' ') || 'none'],
    ['variables', [...pin.variables, ...set].join(' ') || 'none'],
    ['limits', `${showDuration(pin.timeoutMs)}, and ${showNumber(pin.outputBytesMax)} bytes on each stream`],
  ];
  return tableLines(rows, '  ');
}
