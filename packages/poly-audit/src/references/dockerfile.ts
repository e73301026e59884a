// The images that a Dockerfile starts from, copies from or mounts.
import { Failure } from '@poly-lang/core';
import { imageReference, type Reference } from './reference.ts';

const VALUE_LENGTH_MAX = 4096;

interface Instruction {
  readonly keyword: string;
  readonly words: readonly string[];
  readonly line: number;
}

const isBlank = (line: string): boolean => /^\s*(#|$)/.test(line);
const unquoted = (word: string): string => word.replace(/["']/g, '');

function* instructionsOf(text: string): Generator<Instruction> {
  const continuation = /^(?:#.*\n)*?#\s*escape\s*=\s*`/i.test(text) ? '`' : '\\';
  const lines = text.split('\n');
  for (let at = 0; at < lines.length; at++) {
    if (isBlank(lines[at])) continue;
    const line = at + 1;
    let whole = lines[at].trimEnd();
    while (whole.endsWith(continuation) && at + 1 < lines.length) {
      if (!isBlank(lines[++at])) whole = whole.slice(0, -1) + lines[at].trimEnd();
    }
    const [first = '', ...words] = whole.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
    const keyword = first.toUpperCase();
    for (const word of /^(RUN|COPY|ADD|ONBUILD)$/.test(keyword) ? words : []) {
      const mark = /^\d*<<-?(["']?)([A-Za-z_][\w.-]*)\1$/.exec(word)?.[2];
      if (mark === undefined) continue;
      do at++;
      while (at < lines.length && lines[at].trim() !== mark);
      if (at >= lines.length) throw new Failure(`it is cut short: the here-document of line ${line} does not end`);
    }
    yield { keyword, words, line };
  }
}

function expand(word: string, values: ReadonlyMap<string, string>): string {
  const expanded = unquoted(word).replace(
    /\$(?:(\w+)|\{(\w+)(?::?([-+])([^}]*))?\})/g,
    (whole, bare, braced, operator, other) => {
      const value = values.get(bare ?? braced);
      if (operator === '+') return value ? other : '';
      return operator === '-' ? value || other : (value ?? whole);
    },
  );
  if (expanded.length > VALUE_LENGTH_MAX)
    throw new Failure(`a value in it is longer than the limit of ${VALUE_LENGTH_MAX}`);
  return expanded;
}

export function readDockerfile(text: string): Reference[] {
  const values = new Map<string, string>();
  const stages = new Set(['scratch']);
  const images: { image: string; line: number }[] = [];
  const copied: typeof images = [];
  let hasStarted = false;
  for (const { keyword, words, line } of instructionsOf(text)) {
    if (keyword === 'ARG' && !hasStarted) {
      for (const [, name, value] of words.map((word) => /^(\w+)=(.*)$/.exec(word) ?? [])) {
        if (name) values.set(name, expand(value, values));
      }
    } else if (keyword === 'FROM') {
      const [written, , stage] = words.filter((word) => !word.startsWith('--'));
      if (written === undefined) throw new Failure(`the FROM in line ${line} names no image`);
      const image = expand(written, values) || written;
      if (!stages.has(image.toLowerCase())) images.push({ image, line });
      if (stage) stages.add(stage.toLowerCase());
      hasStarted = true;
    } else if (keyword === 'COPY' || keyword === 'RUN') {
      for (const word of words) {
        if (!word.startsWith('--')) break;
        const image = expand(/^--(?:mount=(?:.*,)?)?from=([^,]*)/.exec(unquoted(word))?.[1] ?? '', values);
        // A bare word is a stage, or a context that the build is given.
        if (/[:/]/.test(image)) copied.push({ image, line });
      }
    }
  }
  return [...images, ...copied].map(({ image, line }) => imageReference(image, line));
}
