// Takes the program out of a reply, which may wrap it in code fences, prose or a model's thinking aloud.
import { stripVTControlCharacters } from 'node:util';
import { parse } from '@poly-lang/lang';

const NAME = String.raw`[\p{ID_Continue}$.-]+`;
/** Bounded, since it is looked behind for at every place of a reply that may be all spaces. */
const INDENT = String.raw`[ \t]{0,40}`;
const KEYWORD = String.raw`(?:(?:service\s+)?machine|enum|type|opaque|claims|budget|credential|configuration|policy|use|const|def|quantity)`;
const PROPERTY = String.raw`(?:invariant|reachable|never|liveness|(?:step|reject|path)\s+property)`;

/** On a line of its own, or else followed at once by a declaration. */
const HEADER = new RegExp(
  String.raw`(?<=^${INDENT})module[ \t]+${NAME}(?=[ \t;]*(?:$|/[/*]))|\bmodule[ \t]+${NAME}(?=\s+${KEYWORD}\s+${NAME}\s*(?:[{=]|$))`,
  'gmu',
);
/** A property outside its machine is an error, and is kept so that the checker says so. */
const DECLARATION = new RegExp(
  String.raw`\b(?<=(?:^|\}|^module ${NAME})${INDENT})(?:${KEYWORD}\s+${NAME}\s*(?:[{=(]|$)|quantity\s+${NAME}\s+${NAME}\s*\.\.|(?:${PROPERTY}|credential)\s+${NAME}\s*:|audience\s*\{)`,
  'gmu',
);
const BRACE_OR_SKIPPED = /"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|[{}\n]/g;
/** Each is parsed, so a reply of thousands must not be. */
const CANDIDATES_MAX = 20;
/** This much of the prompt's opening shows an echo. */
const ECHO_LENGTH = 100;

/** Also the text between blocks, and the last block of a reply that never closes it. */
const partsOf = (reply: string): string[] => reply.split(/^[ \t]*(?:`{3,}|~{3,}).*$|(?<!`)`{3,}\w*[ \t]*$(?<!\/\/.*)/m);

/** Whether a declaration runs past this line break, as a union or the body of a function may. */
const goesOn = (text: string, at: number): boolean =>
  /^\s*(?:[{|?:]|&&|implies\b)/.test(text.slice(at, at + 200)) ||
  /(?:[=?:+(,]|&&|\|\||\bimplies)[ \t]*$/.test(text.slice(Math.max(0, at - 200), at).replace(/\/\/.*$/, ''));

/** The end of the line on which the braces that open after `from` have closed. */
function endOfDeclaration(text: string, from: number): number {
  let depth = 0;
  const marks = new RegExp(BRACE_OR_SKIPPED);
  marks.lastIndex = from;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if (mark[0] === '{') depth++;
    if (mark[0] === '}' && --depth === 0) return marks.lastIndex;
    if (mark[0] === '\n' && depth === 0 && !goesOn(text, mark.index)) return mark.index;
  }
  return text.length;
}

/** Up to the end of the last declaration, so that a faulty one is kept and only what follows them all is cut. */
function withoutClosingProse(text: string): string {
  let end = 0;
  const declarations = new RegExp(DECLARATION);
  for (let found = declarations.exec(text); found; found = declarations.exec(text)) {
    end = endOfDeclaration(text, found.index);
    declarations.lastIndex = Math.max(end, declarations.lastIndex);
  }
  // A closing brace in what would be cut means that one too many came early, in the middle of the program.
  return end === 0 || /^[ \t]*\}/m.test(text.slice(end)) ? text : text.slice(0, end);
}

function commentsAbove(text: string): string {
  const lines = text.split('\n');
  const indent = lines.pop() ?? '';
  if (indent.trim() !== '') return '';
  const first = lines.findLastIndex((line) => !/^\s*(\/\/|$)/.test(line)) + 1;
  return [...lines.slice(first), indent].join('\n');
}

function programsIn(part: string): string[] {
  if (parse(part).ok) return [part];
  const starts = [...part.matchAll(HEADER)].map(({ index }) => index).slice(-CANDIDATES_MAX);
  return starts.map((start, at) => {
    const text = part.slice(start, starts[at + 1]);
    return commentsAbove(part.slice(0, start)) + (parse(text).ok ? text : withoutClosingProse(text));
  });
}

function tidy(program: string): string {
  const lines = program
    .replace(/^\s*\n/, '')
    .trimEnd()
    .split('\n');
  const indent = /^[ \t]*/.exec(lines[0])?.[0] ?? '';
  return `${lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)).join('\n')}\n`;
}

const squeezed = (text: string): string => text.replace(/\s+/g, '');

/**
 * Of several, the last whole one, since a reply that corrects itself ends with its answer. One that `prompt` holds is
 * taken only for want of another, and never from a reply that echoes the prompt, as some runners do.
 */
export function programIn(reply: string, prompt = ''): string | undefined {
  const answer = stripVTControlCharacters(reply)
    .replace(/\r\n?/g, '\n')
    .replace(/^[\s\S]*?<\/think(?:ing)?>/, '');
  const parts = partsOf(answer)
    .filter((part) => /\b(module|machine)\s/.test(part))
    .slice(-CANDIDATES_MAX);
  const shown = squeezed(prompt);
  const isEcho = shown !== '' && squeezed(answer).includes(shown.slice(0, ECHO_LENGTH));
  const isShown = (text: string): boolean => shown.includes(squeezed(text));
  const programs = parts.flatMap(programsIn);
  // With no `module` line it is still an attempt, and the checker will say what it lacks.
  const found =
    programs.length > 0 ? programs : parts.filter((part) => /^[ \t]*(service\s+)?machine\s+\S+\s*\{/m.test(part));
  const attempts = isEcho ? found.filter((text) => !isShown(text)) : found;
  const longest = attempts.reduce((most, { length }) => Math.max(most, length), 0);
  const hasMachine = (text: string): boolean => {
    const parsed = parse(text);
    return parsed.ok && parsed.module.decls.some(({ kind }) => kind === 'machine');
  };
  const whole = attempts.filter((text) => text.length > longest / 2 || hasMachine(text));
  const chosen = whole.findLast((text) => !isShown(text)) ?? whole.at(-1);
  return chosen === undefined ? undefined : tidy(chosen);
}
