// Terms as Cedar's text. Whatever comes from the program is inside a string, with all but plain characters escaped.
import { cedarString } from '@poly-lang/core';
import { type Scalar, type Term, TooLarge } from './terms.ts';

/** Once V8 has optimized the engine, it overflows its stack at about 64 levels of `if`. The rest is left to its caller. */
const DEPTH_MAX = 48;
/** It also recurses along a chain, for about 104 links, so a longer one is bracketed in groups. */
const [OUTERMOST_CHAIN_MAX, CHAIN_MAX] = [8, 4];
const LEVELS_PER_LINK = 0.625;

const [IF, OR, AND, RELATION, SUM, PRODUCT, UNARY, PRIMARY] = [0, 1, 2, 3, 4, 5, 6, 7];

export function quoted(text: string): string {
  const escaped = cedarString(text).replace(/["\\]|[^ -~\p{L}\p{N}]/gu, (char) =>
    char === '"' || char === '\\' ? `\\${char}` : `\\u{${char.codePointAt(0)?.toString(16)}}`,
  );
  return `"${escaped}"`;
}

const scalar = (value: Scalar): string => (typeof value === 'string' ? quoted(value) : String(value));

function grouped(term: Term & { kind: 'all' | 'any' }, partsMax: number): readonly Term[] {
  const { parts } = term;
  if (parts.length <= partsMax) return parts;
  const width = Math.ceil(parts.length / partsMax);
  return Array.from({ length: Math.ceil(parts.length / width) }, (_, at) => {
    const group = parts.slice(at * width, (at + 1) * width);
    return group.length > 1 ? { ...term, parts: group } : group[0];
  });
}

function written(term: Term, depth: number): readonly [text: string, binding: number] {
  if (depth > DEPTH_MAX) throw new TooLarge(`is nested more than ${DEPTH_MAX} levels deep`);
  const part = (inner: Term, least: number, levels = 1): string => {
    const [text, binding] = written(inner, depth + levels);
    return binding >= least ? text : `(${text})`;
  };
  switch (term.kind) {
    case 'constant':
      return [scalar(term.value), typeof term.value === 'number' && term.value < 0 ? UNARY : PRIMARY];
    case 'key':
      return [`context[${quoted(term.key)}]`, PRIMARY];
    case 'has':
      return [`context has ${quoted(term.key)}`, RELATION];
    case 'not':
      return [`!${part(term.parts[0], PRIMARY)}`, UNARY];
    case 'all':
    case 'any': {
      const chain = grouped(term as Term & { kind: 'all' | 'any' }, depth === 0 ? OUTERMOST_CHAIN_MAX : CHAIN_MAX);
      const parts = chain.map((each) => part(each, RELATION, 1 + (chain.length - 2) * LEVELS_PER_LINK));
      const gap = depth === 0 ? '\n  ' : ' ';
      return term.kind === 'all' ? [parts.join(` &&${gap}`), AND] : [parts.join(` ||${gap}`), OR];
    }
    case 'if': {
      const [test, consequent, alternate] = term.parts.map((each) => part(each, OR));
      return [`if ${test} then ${consequent} else ${alternate}`, IF];
    }
    case 'relation':
      return [term.parts.map((each) => part(each, SUM)).join(` ${term.operator} `), RELATION];
    case 'arithmetic': {
      const binding = term.operator === '*' ? PRODUCT : SUM;
      return [`${part(term.parts[0], binding)} ${term.operator} ${part(term.parts[1], binding + 1)}`, binding];
    }
    case 'among':
      return [`[${term.values.map(scalar).join(', ')}].contains(${part(term.parts[0], IF)})`, PRIMARY];
    case 'contains':
      return [`${part(term.parts[0], PRIMARY)}.contains(${part(term.parts[1], IF)})`, PRIMARY];
  }
}

export function statement(annotations: Readonly<Record<string, string>>, condition: Term): string {
  return [
    ...Object.entries(annotations).map(([name, text]) => `@${name}(${quoted(text)})`),
    'forbid (principal, action, resource) when {',
    `  ${written(condition, 0)[0]}`,
    '};',
  ].join('\n');
}
