// What a file declares, found from its tokens alone, for a parser that needs a name before it has come to it.
import { braceChange, is, type Token } from './lexer.ts';

const DEFINING_WORDS = ['const', 'def', 'enum', 'type'];

/** Where each declaration that a constant may need starts, by its keyword and name. The first of a name counts. */
export function findDeclarations(tokens: readonly Token[]): Map<string, Map<string, number>> {
  const found = new Map(DEFINING_WORDS.map((word) => [word, new Map<string, number>()]));
  let open = 0;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at];
    open += braceChange(token);
    const names = open === 0 && token.kind === 'word' ? found.get(token.text) : undefined;
    if (!names || tokens[at + 1].kind !== 'word' || names.has(tokens[at + 1].text)) continue;
    if (tokens[at + 2].kind === 'mark') names.set(tokens[at + 1].text, at);
  }
  return found;
}

export function declaredWords(tokens: readonly Token[]): Set<string> {
  const declares = (at: number): boolean =>
    is(tokens[at + 1], ':') || (at > 0 && (is(tokens[at - 1], 'def') || is(tokens[at - 1], 'const')));
  return new Set(tokens.flatMap(({ kind, text }, at) => (kind === 'word' && declares(at) ? [text] : [])));
}
