import { readdirSync, readFileSync } from 'node:fs';
import { tokenize } from '@poly-lang/lang/symbols';
import { expect, it } from 'vitest';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';

const read = (path) => readFileSync(path, 'utf8');
const [{ scopeName, path }] = JSON.parse(read('editor/package.json')).contributes.grammars;
await oniguruma.loadWASM(readFileSync('node_modules/vscode-oniguruma/release/onig.wasm'));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(read(`editor/${path}`), path),
}).loadGrammar(scopeName);

/** The innermost scope of each character. */
function scopesIn(text) {
  let state = textmate.INITIAL;
  return text.split('\n').flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    const scopeAt = (at) => (tokens.find(({ endIndex }) => at < endIndex) ?? tokens.at(-1)).scopes.at(-1);
    return Array.from({ length: line.length + 1 }, (_, at) => scopeAt(at));
  });
}

it.each([
  ['module |shop.front', 'entity.name.namespace'],
  ['service |machine Desk {', 'storage.type'],
  ['machine |Größe {', 'entity.name.type'],
  ['|state { a: bool = true }', 'keyword.other'],
  ['state { |state: bool = true }', 'variable.other'],
  ['|require a else reject "no"', 'keyword.control'],
  ["|require' = 1", 'variable.other.readwrite'],
  ['a.|match', 'variable.other'],
  ['|iffy', 'variable.other'],
  ['require |kind == Card', 'variable.other'],
  ['|kind "pay"', 'keyword.other'],
  ['path property paid-|once: count("pay") <= 1', 'entity.name.tag'],
  ['|count("pay")', 'support.function'],
  ['|count i in 0..3: on[i]', 'keyword.operator.word'],
  ['x: 0..|100', 'constant.numeric'],
  ['after 30|s', 'constant.numeric'],
  ['a|1', 'variable.other'],
  ['labels { write:|store }', 'support.constant.label'],
  ['"a |// b"', 'string.quoted.double'],
  ['"a |\\q"', 'invalid.illegal.escape'],
  ['"never closed\n|let', 'keyword.control'],
  ['/* a\n|let */', 'comment.block'],
  ['obligation |large-transfers "Why." rule {', 'entity.name.section'],
])('%j is %s', (marked, scope) => {
  expect(scopesIn(marked.replace('|', ''))[marked.indexOf('|')]).toBe(`${scope}.poly`);
});

it.each(readdirSync('seeds'))('the grammar and the lexer agree on the strings, comments and words of %s', (seed) => {
  const text = read(`seeds/${seed}/${seed}.poly`);
  const scopes = scopesIn(text);
  const tokens = tokenize(text);
  for (const { index } of text.matchAll(/\S/g)) {
    const kind = tokens.find(({ span }) => span.start <= index && index < span.end)?.kind;
    const wanted = { string: /^(string|constant.character)/, mark: /^(?!string|comment)/, undefined: /^comment/ }[kind];
    expect(scopes[index], text.slice(index, index + 30)).toMatch(wanted ?? /^(?!string|comment|source)/);
  }
});

it('the grammar is in the npm package', () => {
  expect(JSON.parse(read('package.json')).files).toContain('editor');
});
