// Completion puts a hole where the word is, and reads the text again. The keywords are those that the parser asks for
// at the hole, and the names those among which it is looked up. What the parser misses after the hole is supplied, so
// that an unfinished statement is not dropped.
import type { Source, Span } from '@poly-lang/core';
import { type Token, tokenize } from '../parse/lexer.ts';
import { declareModule } from './declare.ts';
import { balanced, LooseCursor, readDraft, supplied } from './loose.ts';
import { readNames } from './read.ts';
import { HOLE, type Offer, type Project } from './sight.ts';
import { allOf } from './symbol.ts';

const REPAIRS_MAX = 8;

class Listener extends LooseCursor {
  readonly keywords = new Set<string>();
  /** What was first expected at each token, in the words of the error. */
  readonly missed = new Map<Token, string>();
  /** Where the grammar says `Int`, the parser looks the name up itself. */
  wantsConstant = false;

  override at(text: string, ahead = 0): boolean {
    if (ahead === 0 && this.peek().text === HOLE && /^[a-z]/i.test(text)) this.keywords.add(text);
    return super.at(text, ahead);
  }

  override declarationOf(keyword: string, name: string): number | undefined {
    this.wantsConstant ||= keyword === 'const' && name === HOLE;
    return super.declarationOf(keyword, name);
  }

  override fail(expected: string, hint?: string): never {
    if (!this.missed.has(this.peek())) this.missed.set(this.peek(), expected);
    return super.fail(expected, hint);
  }

  /** Looking for a place to resume asks for words that cannot stand here. */
  override resumesAt(keywords: readonly string[]): boolean {
    return this.peek().text !== HOLE && super.resumesAt(keywords);
  }
}

/** Each comes with what follows it, which the parser would otherwise take from the next line. */
const WHOLE_REPAIRS: ReadonlyMap<string, string> = new Map(
  ['{ }', '( )', '=> { }', '<- _()', '-> _()', 'as _', '= 0', ': _'].map((repair) => [repair.split(' ')[0], repair]),
);

function repairFor(expected: string): string {
  const quoted = expected.match(/(?<=`)[^`\s][^`]*(?=`)/g)?.at(-1);
  if (quoted) return WHOLE_REPAIRS.get(quoted) ?? quoted;
  return /string/.test(expected) ? '""' : /value|number/.test(expected) ? '0' : '_';
}

export interface Completions {
  /** The word that they replace. */
  readonly span: Span;
  readonly offers: readonly Offer[];
}

const isWord = ({ kind }: Token): boolean => kind === 'word' || kind === 'int' || kind === 'measure';

function offersAt(
  source: Source,
  project: Project,
  before: readonly Token[],
  hole: Token,
  after: readonly Token[],
): Offer[] {
  const added: Token[] = [];
  const keywords = new Set<string>();
  let constants: Offer[] = [];
  for (let round = 0; round < REPAIRS_MAX; round++) {
    const tokens = balanced(source.text, [...before, hole, ...added, ...after]);
    const cursor = new Listener(tokens);
    const draft = readDraft(tokens, cursor);
    for (const keyword of cursor.keywords) keywords.add(keyword);
    const { offers, module } = readNames(project, declareModule(source, draft));
    constants = cursor.wantsConstant ? allOf(module, 'constant') : constants;
    if (offers.length > 0) return [...offers.flat(), ...constants, ...keywords];
    const expected = cursor.missed.get(tokens[tokens.indexOf(added.at(-1) ?? hole) + 1]);
    // Where a statement starts, a name is the field of a write.
    const repair = round === 0 && keywords.has('emit') && keywords.has('let') ? "'" : expected && repairFor(expected);
    if (!repair) break;
    added.push(...supplied(repair, hole.span.end));
  }
  return [...constants, ...keywords];
}

/** Null inside a comment, a string or a number. */
export function complete(source: Source, offset: number, project: Project): Completions | null {
  const tokens = tokenize(source.text);
  const word = tokens.find((token) => isWord(token) && token.span.start <= offset && offset <= token.span.end);
  const span = word?.span ?? { start: offset, end: offset };
  const before = tokens.filter((token) => token.kind !== 'end' && token.span.start < span.start);
  const gap = source.text.slice(before.at(-1)?.span.end ?? 0, span.start);
  const last = before.at(-1);
  const isInToken = last && (last.span.end > span.start || (last.kind === 'invalid' && gap === ''));
  const isInComment = /\/[/*]/.test(gap.replace(/\/\/[^\r\n]*[\r\n]|\/\*.*?\*\//gs, ''));
  if (isInToken || isInComment || (word && word.kind !== 'word')) return null;

  const hole: Token = { kind: 'word', text: HOLE, span, startsLine: /[\r\n]/.test(gap) };
  const after = tokens.slice(before.length + (word ? 1 : 0));
  // The rest of the line may be what is wrong.
  const nextLine = after.findIndex(({ startsLine, kind }) => startsLine || kind === 'end');
  const asItStands = offersAt(source, project, before, hole, after);
  const hasNames = nextLine === 0 || asItStands.some((each) => typeof each !== 'string');
  const all = hasNames
    ? asItStands
    : [...offersAt(source, project, before, hole, after.slice(nextLine)), ...asItStands];
  const byName = new Map<string, Offer>();
  for (const each of all) {
    const name = typeof each === 'string' ? each : each.name;
    if (!byName.has(name) && name !== '' && !name.includes(HOLE)) byName.set(name, each);
  }
  return { span, offers: [...byName.values()] };
}
