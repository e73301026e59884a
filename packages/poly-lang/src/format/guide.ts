// What the tree says of each token. The tree cannot be printed itself: it has no parentheses, and where the grammar
// says `Int` it holds a number in place of the constants that were written.
import type { Block, Decl, Ident, Item, Module, PolicyItem, Property, Span, Stmt } from '@poly-lang/core';
import type { Token } from '../parse/lexer.ts';

/** What starts a line of its own. A `section` has an empty line on each side. */
export type Start = 'line' | 'section' | 'state' | 'terminal' | 'field' | 'arm' | 'instance' | 'union';

/** By position among the tokens. */
export interface Guide {
  readonly starts: Map<number, Start>;
  /** Words that are no keywords here. */
  readonly names: Set<number>;
  /** Tokens that touch the one before: the parts of `paid-once`, `read:repo` and `<-`. */
  readonly glued: Set<number>;
  /** The `<` of a type. */
  readonly angles: Set<number>;
  /** `forall` and its like. */
  readonly quantifiers: Set<number>;
  /** The `:` after a property's name. */
  readonly heads: Set<number>;
  /** The fields of claims but the first, which may lack their commas. */
  readonly claims: Set<number>;
  /** Names that a value follows, as in `quantity Debt -5..0`. */
  readonly labels: Set<number>;
}

type Positions = (node: { readonly span: Span }) => number;

interface Survey {
  readonly guide: Guide;
  readonly tokens: readonly Token[];
  /** Of the node's first token. */
  readonly at: Positions;
}

function markWords({ guide, tokens, at }: Survey, module: Module): void {
  const pending: object[] = [module];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const { kind, text, span, binder, over } = node as {
      kind?: string;
      binder?: Ident;
      over?: object;
    } & Partial<Ident>;
    if (span && (kind === 'name' || kind === 'primed' || (!kind && text !== undefined))) {
      const first = at({ span });
      for (let part = first; tokens[part]?.kind !== 'end' && tokens[part]?.span.end <= span.end; part++) {
        guide.names.add(part);
        if (part > first && !kind) guide.glued.add(part);
      }
    }
    if (span && (kind === 'map' || kind === 'ref')) guide.angles.add(at({ span }) + 1);
    if (binder && over) guide.quantifiers.add(at(binder) - 1);
    for (const [key, part] of Object.entries(node))
      if (key !== 'span' && typeof part === 'object' && part) pending.push(part);
  }
}

function markBlock(survey: Survey, block: Block): void {
  const { guide, tokens, at } = survey;
  for (const stmt of block) {
    const before = tokens[at(stmt) - 1];
    const isElseIf =
      stmt.kind === 'if' && before.text === 'else' && before.kind === 'word' && !guide.names.has(at(stmt) - 1);
    if (!isElseIf && !(before.kind === 'mark' && before.text === '=>')) guide.starts.set(at(stmt), 'line');
    markInside(survey, stmt);
  }
}

function markInside(survey: Survey, stmt: Stmt): void {
  const { guide, at } = survey;
  if (stmt.kind === 'if') for (const branch of [stmt.consequent, stmt.alternate]) markBlock(survey, branch);
  if (stmt.kind === 'for') markBlock(survey, stmt.body);
  if (stmt.kind === 'send') guide.glued.add(at(stmt.call) - 1);
  for (const { pattern, body } of stmt.kind === 'match' ? stmt.arms : []) {
    guide.starts.set(at(pattern), 'arm');
    markBlock(survey, body);
  }
}

function markProperty({ guide, at }: Survey, property: Property): void {
  guide.starts.set(at(property), 'line');
  let colon = at(property.name) + 1;
  while (guide.glued.has(colon)) colon++;
  guide.heads.add(colon);
}

function markItem(survey: Survey, item: Item): void {
  const { guide, at } = survey;
  switch (item.kind) {
    case 'handler':
      guide.starts.set(at(item), 'section');
      markBlock(survey, item.body);
      return;
    case 'effect':
      guide.starts.set(at(item), 'section');
      for (const clause of item.clauses) guide.starts.set(at(clause), 'line');
      return;
    case 'terminal':
    case 'action':
    case 'guard':
    case 'def':
      guide.starts.set(at(item), item.kind === 'terminal' ? 'terminal' : 'line');
      return;
    default:
      markProperty(survey, item);
  }
}

/** The keywords directly inside the declaration's braces that are among `words`. The tree has no node for these. */
function keywordsIn(
  { guide, tokens, at }: Survey,
  decl: Decl | PolicyItem,
  words: readonly string[],
  follower?: string,
): number[] {
  const found: number[] = [];
  let depth = 0;
  for (let position = at(decl); tokens[position].kind !== 'end'; position++) {
    const { kind, text } = tokens[position];
    if (kind === 'mark' && text === '{') depth++;
    if (kind === 'mark' && text === '}' && --depth === 0) break;
    const isKeyword = kind === 'word' && depth === 1 && !guide.names.has(position) && words.includes(text);
    if (isKeyword && (!follower || tokens[position + 1].text === follower)) found.push(position);
  }
  return found;
}

function markPolicyItem(survey: Survey, item: PolicyItem): void {
  const { guide, at } = survey;
  guide.starts.set(at(item), 'section');
  if (item.kind === 'neverAllow') guide.heads.add(at(item.text) + 1);
  const words = item.kind === 'rule' ? ['when', 'require', 'else', 'on'] : ['states', 'initial', 'from', 'deny', 'end'];
  for (const position of item.kind === 'neverAllow' ? [] : keywordsIn(survey, item, words)) {
    guide.starts.set(position, 'line');
    // The `*` after `from` multiplies nothing.
    if (item.kind === 'monitor') guide.labels.add(position);
  }
}

function markDecl(survey: Survey, decl: Decl): void {
  const { guide, tokens, at } = survey;
  const mark = (start: Start, positions: readonly number[]): void => {
    for (const position of positions) guide.starts.set(position, start);
  };
  const namesOf = (named: readonly { readonly name: Ident }[]): number[] => named.map(({ name }) => at(name));
  const isSection = ['machine', 'configuration', 'budget', 'credential', 'policy'].includes(decl.kind);
  mark(isSection ? 'section' : decl.kind === 'union' && tokens[at(decl)].text === 'type' ? 'union' : 'line', [
    at(decl),
  ]);
  switch (decl.kind) {
    case 'machine':
      mark('line', decl.version === null ? [] : [at(decl.name) + 2]);
      mark('state', keywordsIn(survey, decl, ['state'], '{'));
      mark('field', namesOf(decl.fields));
      for (const item of decl.items) markItem(survey, item);
      return;
    case 'configuration':
      mark('instance', namesOf(decl.instances));
      mark('line', keywordsIn(survey, decl, ['inputs', 'bounds'], '{'));
      for (const property of decl.properties) markProperty(survey, property);
      return;
    case 'budget':
      for (const { unit } of decl.caps) guide.labels.add(at(unit));
      mark('line', [...decl.caps.map(({ unit }) => at(unit) - 1), ...keywordsIn(survey, decl, ['on'], 'exhausted')]);
      return;
    case 'credential':
      mark('line', keywordsIn(survey, decl, ['provider', 'grant', 'scopes']));
      return;
    case 'policy':
      mark('line', [at(decl.scope) - 1]);
      for (const item of decl.items) markPolicyItem(survey, item);
      return;
    case 'claims':
      for (const position of namesOf(decl.fields.slice(1))) guide.claims.add(position);
      return;
    case 'quantity':
      guide.labels.add(at(decl.name));
  }
}

export function guideOf(module: Module, tokens: readonly Token[]): Guide {
  const positions = new Map(
    tokens.flatMap(({ kind, span }, at) => (kind === 'end' ? [] : [[span.start, at] as const])),
  );
  const guide: Guide = {
    starts: new Map([[0, 'section']]),
    names: new Set(),
    glued: new Set(),
    angles: new Set(),
    quantifiers: new Set(),
    heads: new Set(),
    claims: new Set(),
    labels: new Set(),
  };
  const survey: Survey = { guide, tokens, at: ({ span }) => positions.get(span.start) ?? Number.NaN };
  markWords(survey, module);
  for (const decl of module.decls) markDecl(survey, decl);
  return guide;
}
