// The layout. A line that is too long breaks at its loosest joints first, and then inside its brackets.
import { type Doc, group, ifBroken, indent, LINE, NEWLINE, SOFT_LINE } from './doc.ts';
import { breakable, closing, type Gap, joinGaps, opening, startingLine, unbreakable } from './gaps.ts';
import { COMMA, endsOperand, type Piece } from './nest.ts';

/** Pieces side by side. Whoever lays out a phrase leaves the gap before it to the caller. */
type Phrase = readonly Piece[];
type Inner = NonNullable<Piece['inner']>;

const TAILS = ['else', 'reject', 'under', 'while', 'per', 'window', 'reason'];
/** Loosest first. */
const OPERATORS = ['leads', '? :', 'implies', '||', '&&', '== !=', '< <= > >=', '+ -', '* / %', '|'].map((level) =>
  level.split(' '),
);

const isComma = ({ text }: Piece): boolean => text === ',';
const isBlock = ({ inner }: Piece): boolean => inner?.pieces[0]?.start !== undefined;
const isKeyword = (piece: Piece | undefined, word: string): boolean => piece?.role === 'keyword' && piece.text === word;

function splitBefore(phrase: Phrase, starts: (piece: Piece, at: number) => boolean): Phrase[] {
  const parts: Piece[][] = [];
  for (const [at, piece] of phrase.entries()) {
    if (at === 0 || starts(piece, at)) parts.push([]);
    parts[parts.length - 1].push(piece);
  }
  return parts;
}

function touches(before: Piece, { text, role, isGlued }: Piece): boolean {
  if (isGlued || before.role === 'prefix' || before.text === '.' || before.text === '..') return true;
  if (text === '(' || text === '[') return endsOperand(before);
  return ["'", '.', '..', ','].includes(text) || (text === ':' && role !== 'infix');
}

function between(before: Piece, piece: Piece): Doc {
  return isComma(piece)
    ? closing(piece.gap)[0]
    : unbreakable(piece.gap, touches(before, piece) ? '' : ' ', !isBlock(before) && !isBlock(piece));
}

/** With no place to break but inside its brackets. */
function unbroken(phrase: Phrase): Doc {
  return phrase.map((piece, at) => [
    at > 0 ? between(phrase[at - 1], piece) : '',
    piece.inner ? bracketed(piece, piece.inner, phrase[at - 1]) : piece.text,
  ]);
}

const onNextLine = (phrase: Phrase, inner: Doc): Doc => [breakable(phrase[0].gap, ' '), inner];

/** The head, and the rest on its line if it fits there. */
function hanging(head: Doc, rest: Phrase): Doc {
  return group([head, indent(onNextLine(rest, expression(rest)))]);
}

/** The operands of the loosest operator, each but the first with that before it. A quantifier takes all that follows. */
function operands(phrase: Phrase): Phrase[] | null {
  const quantifier = phrase.findIndex(({ role }) => role === 'quantifier');
  for (const level of OPERATORS) {
    const parts = splitBefore(
      phrase,
      ({ text, role }, at) =>
        (quantifier < 0 || at < quantifier) && (role === 'infix' || role === 'keyword') && level.includes(text),
    );
    if (parts.length > 1) return parts;
  }
  return null;
}

const hasJoints = (phrase: Phrase): boolean =>
  operands(phrase) !== null || phrase.some(({ role }) => role === 'quantifier');

function expression(phrase: Phrase, isIndented = true): Doc {
  const parts = operands(phrase);
  if (parts) {
    const chain = parts.map((part, at) => (at === 0 ? expression(part) : onNextLine(part, expression(part))));
    return group(isIndented ? indent(chain) : chain);
  }
  const quantifier = phrase.findIndex(({ role }) => role === 'quantifier');
  const body = quantifier < 0 ? 0 : phrase.findIndex(({ text }, at) => at > quantifier && text === ':') + 1;
  return body > 0 && body < phrase.length
    ? hanging(unbroken(phrase.slice(0, body)), phrase.slice(body))
    : unbroken(phrase);
}

/** Breaks after a property's name, or after `=` unless brackets follow that can break themselves. */
function definition(phrase: Phrase): Doc {
  const body = phrase.findLastIndex(({ text, role }) => role === 'head' || text === '=') + 1;
  if (body === 0) return expression(phrase);
  const [head, rest] = [phrase.slice(0, body), phrase.slice(body)];
  return head[body - 1].role === 'head' || hasJoints(rest) ? hanging(unbroken(head), rest) : unbroken(phrase);
}

/** Something that starts a line, up to its end or its block. */
function clause(phrase: Phrase): Doc {
  const [first, ...tails] = splitBefore(
    phrase,
    ({ text, role }, at) => role === 'keyword' && TAILS.includes(text) && !isKeyword(phrase[at - 1], 'else'),
  );
  return group([definition(first), indent(tails.map((tail) => onNextLine(tail, expression(tail))))]);
}

/** One constructor to a line if they do not fit on one, or if the first has a `|`. */
function union(phrase: Phrase): Doc {
  const [head, rest] = [phrase.slice(0, 3), phrase.slice(3)];
  const constructors = splitBefore(rest, ({ text }) => text === '|');
  const hasBar = rest[0].text === '|';
  if (!hasBar && constructors.length === 1) return unbroken(phrase);
  const lines = constructors.map((each, at) =>
    onNextLine(each, [at === 0 && !hasBar ? ifBroken('| ') : '', indent(unbroken(each))]),
  );
  return [unbroken(head), group(indent(lines), hasBar)];
}

function element(phrase: Phrase): Doc {
  if (phrase[0].start === 'union') return union(phrase);
  const parts = splitBefore(phrase, (piece, at) => isBlock(piece) || isBlock(phrase[at - 1]));
  return parts.map((part, at): Doc => {
    const before = parts[at - 1]?.at(-1);
    // A condition that goes on must not line up with the block below it.
    const goesOn = at + 1 < parts.length && isBlock(parts[at + 1][0]) && hasJoints(part);
    return [
      before ? between(before, part[0]) : '',
      isBlock(part[0]) ? unbroken(part) : goesOn ? indent(clause(part)) : clause(part),
    ];
  });
}

/** Takes off a comma at the end, whose comments go to the gap after it. */
function withoutComma(phrase: Phrase, after: Gap): [Phrase, Gap] {
  const last = phrase.at(-1);
  return last && isComma(last) ? [phrase.slice(0, -1), joinGaps(last.gap, after)] : [phrase, after];
}

function takesComma(phrase: Phrase): boolean {
  const [{ start }] = phrase;
  const arrow = phrase.findIndex(({ text }) => text === '=>');
  return start === 'field' || (start === 'arm' && phrase[arrow + 1].text !== '{');
}

/** Each element on its own line, and then the comments before the end. */
function lines({ pieces, gap: last }: Inner, first: (gap: Gap) => Doc): Doc {
  const elements = splitBefore(pieces, ({ start }) => start !== undefined);
  let { gap } = pieces[0];
  const docs = elements.map((written, at): Doc => {
    const [{ start }] = written;
    const above = elements[at - 1]?.[0].start;
    const isApart = start === 'section' || above === 'section' || (above === 'state' && start !== 'terminal');
    const lead = at === 0 ? first(gap) : startingLine(gap, isApart ? 'make' : 'keep');
    const next = elements[at + 1]?.[0].gap ?? last;
    const hasComma = isComma(written[written.length - 1]);
    if (takesComma(written)) {
      gap = next;
      return [lead, element(hasComma ? written : [...written, COMMA])];
    }
    const [phrase, after] = start === 'arm' || start === 'instance' ? withoutComma(written, next) : [written, next];
    gap = after;
    return [lead, element(phrase)];
  });
  return [docs, closing(gap, 2)[0]];
}

function enclosed(open: string, body: Doc, { close, gap }: Inner, line: Doc, isBroken: boolean): Doc {
  const [comments, mustBreak] = closing(gap);
  return group([open, indent([body, comments]), mustBreak ? NEWLINE : line, close], isBroken);
}

const isScalar = (item: Phrase): boolean =>
  item.every(({ text, gap }) => gap.comments.length === 0 && /^(-|,|\d+|true|false|none)$/.test(text));

/** One item to a line if they do not fit on one, or if the last has a comma. Plain scalars fill their lines. */
function list(open: string, inner: Inner, takesCommas: boolean): Doc {
  const { pieces } = inner;
  const items = splitBefore(pieces, (_, at) => isComma(pieces[at - 1]));
  const hasComma = isComma(pieces[pieces.length - 1]);
  const space = open === '{' ? ' ' : '';
  const fills = items.every(isScalar);
  const body = items.map((item, at) => {
    const lead = breakable(item[0].gap, at === 0 ? space : ' ');
    const end = item[item.length - 1];
    const value = isComma(end) ? [expression(item.slice(0, -1)), between(end, end), ','] : expression(item);
    return [fills && at > 0 ? group(lead) : lead, value];
  });
  return enclosed(
    open,
    [body, takesCommas && !hasComma ? ifBroken(',') : ''],
    inner,
    space ? LINE : SOFT_LINE,
    hasComma,
  );
}

function bracketed(piece: Piece, inner: Inner, before: Piece | undefined): Doc {
  const [{ text: open }, { pieces, close }] = [piece, inner];
  if (isBlock(piece)) return [open, indent(lines(inner, (gap) => startingLine(gap, 'remove'))), NEWLINE, close];
  if (pieces.length === 0) return enclosed(open, '', inner, '', false);
  const isCall = open === '(' && before?.role === 'name' && pieces[0].text !== '*';
  const follows = endsOperand(before) || isKeyword(before, 'with');
  if (open === '{' || isCall || (open === '[' && !follows)) return list(open, inner, !isKeyword(before, 'audience'));
  if (open === '(' && !follows && hasJoints(pieces))
    return enclosed(open, [breakable(pieces[0].gap, ''), expression(pieces, false)], inner, SOFT_LINE, false);
  const [phrase, gap] = withoutComma(pieces, inner.gap);
  return enclosed(open, [unbreakable(phrase[0].gap, ''), unbroken(phrase)], { ...inner, gap }, '', false);
}

export function layOut(file: Inner): Doc {
  return [lines(file, opening), NEWLINE];
}
