import {
  DURATION_UNITS_MS,
  didYouMean,
  type Ident,
  type Integer,
  LIMITS,
  type Path,
  PROBLEMS_MAX,
  type Problem,
  type Span,
  type Text,
} from '@poly-lang/core';
import { UNBUILT_WORDS, unbuilt } from '../unbuilt.ts';
import { type Constants, newConstants } from './constants.ts';
import { declaredWords, findDeclarations } from './declared.ts';
import { braceChange, is, type Token } from './lexer.ts';
import { Refusal, tooDeep } from './refusal.ts';

function describe(token: Token): string {
  if (token.kind === 'end') return 'the end of the file';
  return token.kind === 'string' ? 'a string' : `\`${token.text.slice(0, 60)}\``;
}

/** The parser's place in the tokens, with the terminals of the grammar and the recovery from errors. */
export class Cursor {
  readonly problems: Problem[] = [];
  readonly constants: Constants;
  private readonly tokens: readonly Token[];
  /** With a brace missing, whatever follows an error would only be misread. */
  private readonly recoverable: boolean;
  /** Found only when an unbuilt word is met. */
  private declared: ReadonlySet<string> | undefined;
  private readonly declarations: ReadonlyMap<string, ReadonlyMap<string, number>>;
  private position = 0;
  private depth = 0;
  /** Just after the last name that was read as a value or a type. */
  private mentioned = -1;
  /** The `>=` whose `>` has closed a type. */
  private split = -1;

  constructor(tokens: readonly Token[], constants: Constants = newConstants()) {
    this.tokens = tokens;
    this.constants = constants;
    this.declarations = findDeclarations(tokens);
    this.recoverable = tokens.reduce((open, token) => open + braceChange(token), 0) === 0;
  }

  peek(ahead = 0): Token {
    const at = Math.max(0, Math.min(this.position + ahead, this.tokens.length - 1));
    const token = this.tokens[at];
    return at === this.split ? { ...token, text: '=', span: { ...token.span, start: token.span.start + 1 } } : token;
  }

  at(text: string, ahead = 0): boolean {
    return is(this.peek(ahead), text);
  }

  /** A keyword, unless what follows shows it to be the name of the next field, the next write or the next arm. */
  atKeyword(word: string): boolean {
    return this.at(word) && !this.at(':', 1) && !this.at("'", 1) && !this.at('=>', 1);
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== 'end') this.position++;
    return token;
  }

  take(text: string): boolean {
    if (!this.at(text)) return false;
    this.position++;
    return true;
  }

  takeKeyword(word: string): boolean {
    return this.atKeyword(word) && this.take(word);
  }

  expect(...texts: string[]): void {
    for (const [at, text] of texts.entries()) {
      if (!this.take(text)) this.fail(`\`${texts.slice(at).join(' ')}\``, this.suggest([text]));
    }
  }

  /** In `map<K, V>= …` the lexer has read `>=`. */
  expectClosingAngle(): void {
    if (this.at('>=')) this.split = this.position;
    else this.expect('>');
  }

  oneOf<Word extends string>(words: readonly Word[]): Word {
    const word = words.find((candidate) => this.take(candidate));
    return word ?? this.fail(`one of ${words.map((each) => `\`${each}\``).join(', ')}`, this.suggest(words));
  }

  /** One of these keywords, a slip for one, or a construct that is not built. Short words are too easily taken for slips. */
  resumesAt(keywords: readonly string[]): boolean {
    const isSlip = this.peek().text.length > 4 && this.suggest(keywords) !== undefined;
    return isSlip || keywords.some((word) => this.at(word)) || UNBUILT_WORDS.has(this.peek().text);
  }

  suggest(words: Iterable<string>): string | undefined {
    return this.peek().kind === 'word' ? didYouMean(this.peek().text, words) : undefined;
  }

  /** From the start of `first` to the end of the last token taken. */
  from(first: { readonly span: Span }): Span {
    return { start: first.span.start, end: this.peek(-1).span.end };
  }

  fail(expected: string, hint?: string): never {
    const token = this.peek();
    if (token.kind === 'invalid') {
      throw new Refusal({ code: 'PL0001', span: token.span, message: token.text, hint: token.hint });
    }
    const construct = [token, ...(this.mentioned === this.position ? [this.peek(-1)] : [])].find((near) =>
      this.isUnbuilt(near),
    );
    if (construct) this.refuseUnbuilt(construct.text, construct.span);
    const message = `expected ${expected}, found ${describe(token)}`;
    const braces = this.recoverable ? undefined : 'the braces of this file do not pair up; look for a missing one.';
    throw new Refusal({ code: 'PL0001', span: token.span, message, hint: hint ?? braces });
  }

  /** The name just taken stands for a value or a type. If the parser now fails, it may have begun a construct instead. */
  noteMention(): void {
    this.mentioned = this.position;
  }

  /** Where a declaration, item, clause or statement should start, an unbuilt word can only be its construct. */
  failToStart(expected: string, keywords: readonly string[]): never {
    const { kind, text } = this.peek();
    if (kind === 'word' && UNBUILT_WORDS.has(text)) this.refuseUnbuilt(text);
    return this.fail(expected, this.suggest(keywords));
  }

  refuseUnbuilt(construct: string, span: Span = this.peek().span): never {
    throw new Refusal(unbuilt(construct, span));
  }

  /** A word that the file declares as a name is that name. */
  isUnbuilt({ kind, text }: Token): boolean {
    if (kind !== 'word' || !UNBUILT_WORDS.has(text)) return false;
    this.declared ??= declaredWords(this.tokens);
    return !this.declared.has(text);
  }

  nested<Result>(parse: () => Result): Result {
    if (this.depth >= LIMITS.nesting) throw new Refusal(tooDeep(this.peek().span));
    this.depth++;
    try {
      return parse();
    } finally {
      this.depth--;
    }
  }

  /** Undefined where `parse` is refused. */
  attempt<Result>(parse: () => Result): Result | undefined {
    try {
      return parse();
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  /** Parses from another place, and comes back. */
  elsewhere<Result>(start: number, parse: () => Result): Result {
    const { position, split } = this;
    [this.position, this.split] = [start, -1];
    try {
      return parse();
    } finally {
      [this.position, this.split] = [position, split];
    }
  }

  /** Whether `test` passes on what comes next. Nothing is taken. */
  foresees(test: () => boolean): boolean {
    return this.attempt(() => this.elsewhere(this.position, test)) ?? false;
  }

  declarationOf(keyword: string, name: string): number | undefined {
    return this.declarations.get(keyword)?.get(name);
  }

  namesDeclared(keyword: string): Iterable<string> {
    return this.declarations.get(keyword)?.keys() ?? [];
  }

  ident(what = 'a name'): Ident {
    if (this.peek().kind !== 'word') this.fail(what);
    const { text, span } = this.next();
    return { text, span };
  }

  path(what?: string): Path {
    const path = [this.ident(what)];
    while (this.take('.')) path.push(this.ident());
    return path;
  }

  /** Words or digits joined by `-` with no spaces. */
  dashedName(): Ident {
    const isPart = (token: Token): boolean => ['word', 'int', 'measure'].includes(token.kind);
    const touches = (ahead: number): boolean => this.peek(ahead - 1).span.end === this.peek(ahead).span.start;
    if (!isPart(this.peek())) this.fail('a name', 'give it one, such as `paid-once`.');
    const first = this.next();
    let { text } = first;
    while (this.at('-') && touches(0) && touches(1) && isPart(this.peek(1)))
      text += this.next().text + this.next().text;
    return { text, span: this.from(first) };
  }

  string(): Text {
    if (this.peek().kind !== 'string') this.fail('a string in double quotes');
    const { text, span } = this.next();
    return { value: text, span };
  }

  atInteger(): boolean {
    return this.peek(this.at('-') ? 1 : 0).kind === 'int';
  }

  integer(): Integer {
    const first = this.peek();
    if (!this.atInteger()) this.fail('a whole number');
    const negative = this.take('-');
    const size = this.exact(Number(this.next().text), first);
    return { value: negative ? 0 - size : size, span: this.from(first) };
  }

  durationMs(hint = 'join a whole number to `ms`, `s`, `m`, `h` or `d`, as in `30s`.'): number {
    const token = this.peek();
    const [, digits, unit] = (token.kind === 'measure' && /^(\d+)(.+)$/.exec(token.text)) || [];
    const unitMs = DURATION_UNITS_MS.get(unit ?? '');
    if (!unitMs) this.fail('a duration', hint);
    this.next();
    return this.exact(Number(digits) * unitMs, token);
  }

  private exact(value: number, first: Token): number {
    if (Number.isSafeInteger(value)) return value;
    const message = 'this number is too large to be exact';
    const hint = 'stay within ±(2^53 − 1).';
    throw new Refusal({ code: 'PL1201', span: this.from(first), message, hint });
  }

  /** Comma-separated elements between two brackets. */
  list<Element>(brackets: '{}' | '()' | '[]', least: 0 | 1, parse: () => Element, hint?: string): Element[] {
    const [open, close] = brackets;
    const elements: Element[] = [];
    if (!this.take(open))
      this.fail(`\`${open}\``, open === '(' ? 'write `()` after the name, even with nothing in it.' : undefined);
    while (elements.length < least || !this.at(close)) {
      elements.push(parse());
      if (!this.take(',') && !this.at(close)) this.fail(`\`,\` or \`${close}\``, hint);
    }
    this.next();
    return elements;
  }

  /** Comma-separated names with no brackets. After a trailing comma, `ends` knows what comes next. */
  bareList(ends: () => boolean): Ident[] {
    const names = [this.ident()];
    while (this.take(',') && this.peek().kind === 'word' && !ends()) names.push(this.ident());
    return names;
  }

  /** Elements up to a `}` or the end. After an error it resumes at the next line that `starts` one. */
  sequence<Element>(starts: () => boolean, parse: () => Element): Element[] {
    const elements: Element[] = [];
    while (!this.at('}') && this.peek().kind !== 'end') {
      const start = this.position;
      try {
        elements.push(parse());
      } catch (error) {
        const fatal = !this.recoverable || this.problems.length >= PROBLEMS_MAX;
        if (!(error instanceof Refusal) || error.problem.code === 'PL0902' || fatal) throw error;
        this.problems.push(error.problem);
        this.skip(start, starts);
      }
    }
    return elements;
  }

  braced<Element>(starts: () => boolean, parse: () => Element): Element[] {
    if (!this.take('{')) this.fail('`{`', 'a block always has its braces.');
    const elements = this.sequence(starts, parse);
    this.expect('}');
    return elements;
  }

  private skip(start: number, starts: () => boolean): void {
    const resumeFrom = Math.max(this.position, start + 1);
    let open = 0;
    for (this.position = start; this.peek().kind !== 'end'; open += braceChange(this.next())) {
      if (this.position < resumeFrom || open > 0) continue;
      if (this.at('}') || (this.peek().startsLine && starts())) return;
    }
  }
}
