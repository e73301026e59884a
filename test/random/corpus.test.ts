// The random tests are only as good as their programs, so this one looks at what the generator writes.
import { parse } from '@poly-lang/lang';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { systems } from './generator/configurations.ts';
import { programs } from './generator/programs.ts';
import { nodesOf } from './references.ts';
import { SEED } from './settings.ts';

const NODE_KINDS = `int decimal string name member index call unary binary in is quantified construct braces list
  require reject let write writeEntry if match for emit decide send after cancel terminal guard handler effect invariant
  stepProperty rejectProperty pathProperty never liveness retry header nature oncePer completion opaque claims record
  union map const def quantity conditional comprehension update reachable configuration each`.split(/\s+/);
const OPERATORS = '! + - * / % < <= > >= == != && || implies forall exists count sum'.split(' ');

const SPELLINGS = {
  'a negative range': /: -\d+\.\.-\d+/,
  'the widest range': /-9007199254740991\.\.9007199254740991/,
  'a wide range with no check': /\.\.\d{10,} = /,
  '`int` with a range': /: int check -?\d+\.\./,
  '`int` with a list': /: int check \{/,
  'a string': /: string check/,
  'a union with a payload': /^type \S+ = .*\w \{/m,
  'a map by an enum': /map<\p{L}/u,
  'a map of maps': /map<[^,]+, map</,
  'a check list of records': /check \{ \{/,
  'a check list of payloads': /check \{ \p{L}+ \{/u,
  Principal: /: Principal/,
  Content: /: Content/,
  'a Ref to the machine': /: Ref<Main>/,
  'a Ref to another': /: Ref<Peer>/,
  self: /[=!]= self/,
  'a Conf compared': /[<>]=? 0\.\d/,
  claims: /^ *on .* by /m,
  strict: / strict\b/,
  disclosed: / disclosed\b/,
  'a list indexed by a variable': /[ (]\[[^[\]]+\]\[\p{L}/u,
  'a map literal indexed': /\}\[/,
  'a shadowed name': /\bpre\.(\w+)\b.*\blet \1 = /s,
  'a constructor that two enums share': /^enum .* (\p{L}+)[, ].*\nenum .* \1[, ]/mu,
  'a keyword as a field': /^ *(emit|match|if|let|for|require)' = /m,
  'a field called `action`': /pre\.action/,
  'a name beyond the basic plane': /𝒳/u,
  'a literal pattern': /^ *\S+ \{ [^=]*: (-?\d+|true|false)[, ][^=]*=>/m,
  'a binder pattern': /^ *\S+ \{ [^=]*: [abcnxy][, ][^=]*=>/m,
  'a variable bound': /^ *for \S+ in -?\d\.\.\(*\p{L}/mu,
  'an entry write': /^ *(\S+)' = \1 with /m,
  'a changed copy': /^ *(\S+)' = (?!\1 )\S+ with /m,
  'an indexed timer': / as \S+\[/,
  'a result in a completion': /-> .*result\./,
  'a decision': /^ *decision /m,
  'a service': /^service machine Main/m,
  '`emits` with values': /emits\([^,()]+, /,
  '`rejected`': /rejected\(/,
  '`never` with values': /^ *never \S+ emit \S+\(/m,
  '`before`': /before\(/,
  '`per`': /^ *path property .* per /m,
  'a group for each data value': /fair \{.*\(\*\)/,
  'a paired group': /\(\*\) \| \S+\(\*\)/,
  'a plain group of two': /fair \{.* \p{L}+ \| \p{L}+[, ]/u,
  'liveness for all': /^ *liveness \S+ forall /m,
  '`eventually`': /: eventually /,
  '`leads to`': / leads to /,
  'a constant in a type': /\.\.K\d+ - 1/,
  'a constant record or map': /^const \S+ = [{[]/m,
  'a constant limit': /count\("[^"]+"\) <=? K\d/,
  'a function that reads a field': /^ +def .*\bpre\./m,
  'a function that calls another': /^def .* = .*\bfn\d+\(/m,
  'arguments by name': /(?<!def )\bfn\d+\(\w+: /,
  '`min` or `max`': /' = .*\b(min|max)\(/,
  'a computed delay': /after \(.*\) (ms|s|m|h|d) ->/,
  'a quantity in a record or constructor': /^type .*: Cents/m,
  'a group': /^ *group\d\[\d\]: /m,
  'a group of a constant size': /^ *group\d\[K\d+\]: /m,
  'an instance wired to one of a group': /^ *one\d: \w+ \{.*: group\d\[/m,
  'an instance wired to itself': /^ *(one|group)\d\S*: \w+ \{.*: self/m,
  'an input for each instance': /inputs \{.*\[\*\]/,
  'a test of an instance': /\((one\d|group\d\[\d\]) is /,
  '`init`': /init\((one|group)\d/,
  ...Object.fromEntries(
    ['count', 'sum', 'all', 'any'].map((name) => [`\`${name}\` of a group`, new RegExp(`${name}\\(group`)]),
  ),
  'a binder over a group': /\((forall|exists|count|sum) k in group/,
  'liveness for each of a group': /liveness \S+ forall j in group/,
  'fairness for each instance': /fair \{.*\[\*\]/,
};

const corpus = [programs, systems].flatMap((each) => fc.sample(each, { seed: SEED, numRuns: 300 }));

test('the corpus has every kind of node and every operator', () => {
  const nodes = corpus.flatMap((source) => nodesOf(parse(source).module));
  const kinds = new Set(nodes.map(({ kind }) => kind));
  const operators = new Set(nodes.map(({ operator, quantifier }) => operator ?? quantifier));
  expect(NODE_KINDS.filter((kind) => !kinds.has(kind))).toEqual([]);
  expect(OPERATORS.filter((operator) => !operators.has(operator))).toEqual([]);
});

test.each(Object.entries(SPELLINGS))('the corpus has %s', (_, spelling) => {
  expect(corpus.some((source) => spelling.test(source))).toBe(true);
});
