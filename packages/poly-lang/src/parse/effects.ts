import type { Clause, EffectItem, Expr, Ident, Target, Typed } from '@poly-lang/core';
import { evaluate, integerOf } from './constants.ts';
import type { Cursor } from './cursor.ts';
import { constantExpression, wholeNumber } from './expressions.ts';
import { invocation } from './statements.ts';
import { typed, typeSyntax } from './typed.ts';

const KEYWORDS = [
  ...(['kind', 'labels', 'class', 'targets', 'retry', 'idempotent', 'ok', 'failed', 'exhausted', 'duplicate'] as const),
  ...(['provider', 'timeout', 'uses', 'envelope', 'audience', 'freshness', 'budget', 'once'] as const),
];

const atClause = (cursor: Cursor): boolean => KEYWORDS.some((word) => cursor.at(word));

export function effect(cursor: Cursor): EffectItem {
  const first = cursor.next();
  const isDecision = first.text === 'decision';
  const name = cursor.ident();
  const params = cursor.list('()', 0, () => typed(cursor));
  if (isDecision) cursor.expect('->');
  const answer = isDecision ? typeSyntax(cursor) : null;
  const span = cursor.from(first);
  const clauses = cursor.braced(
    () => atClause(cursor),
    () => clause(cursor, isDecision, params),
  );
  return { kind: 'effect', name, params, answer, clauses, span };
}

function clause(cursor: Cursor, isDecision: boolean, params: readonly Typed[]): Clause {
  const first = cursor.peek();
  if (!isDecision && (cursor.at('provider') || cursor.at('timeout'))) {
    const hint = `\`${first.text}\` is for decisions. An effect's timeout goes in \`retry { attempts 5, timeout 30s }\`.`;
    cursor.fail('a clause of an effect', hint);
  }
  const word = KEYWORDS.find((keyword) => cursor.take(keyword));
  switch (word) {
    case undefined:
      return cursor.failToStart('a clause, such as `kind`, `labels` or `class`', KEYWORDS);
    case 'kind':
      return { kind: 'kind', text: cursor.string(), span: cursor.from(first) };
    case 'labels':
      return { kind: 'labels', labels: cursor.list('{}', 0, () => label(cursor)), span: cursor.from(first) };
    case 'class': {
      const effectClass = cursor.oneOf(['none', 'reversible', 'compensable', 'irreversible']);
      return { kind: 'class', class: effectClass, span: cursor.from(first) };
    }
    case 'targets':
      return { kind: 'targets', targets: cursor.list('{}', 1, () => target(cursor)), span: cursor.from(first) };
    case 'retry': {
      cursor.expect('{', 'attempts');
      const attempts = wholeNumber(cursor);
      const [baseMs, timeoutMs] = ['base', 'timeout'].map((setting) =>
        cursor.at(setting, 1) && cursor.take(',') && cursor.take(setting) ? cursor.durationMs() : null,
      );
      cursor.take(',');
      if (!cursor.take('}'))
        cursor.fail('`}`', 'write `retry { attempts 3, base 1s, timeout 10s }`, with the commas and in that order.');
      return { kind: 'retry', attempts, baseMs, timeoutMs, span: cursor.from(first) };
    }
    case 'idempotent': {
      if (cursor.oneOf(['header', 'by']) === 'by') {
        cursor.expect('nature');
        return { kind: 'nature', nature: cursor.string(), span: cursor.from(first) };
      }
      const header = cursor.string();
      cursor.expect('window');
      return { kind: 'header', header, windowMs: cursor.durationMs(), span: cursor.from(first) };
    }
    case 'ok':
    case 'failed':
    case 'exhausted':
    case 'duplicate': {
      const result = word === 'ok' && cursor.take('(') ? cursor.ident() : null;
      if (result) cursor.expect(')');
      cursor.expect('->');
      return { kind: 'completion', outcome: word, result, call: invocation(cursor), span: cursor.from(first) };
    }
    case 'provider':
      return { kind: 'provider', provider: cursor.string(), span: cursor.from(first) };
    case 'timeout':
      return { kind: 'timeout', timeoutMs: cursor.durationMs(), span: cursor.from(first) };
    case 'uses': {
      const credential = cursor.ident();
      return { kind: 'uses', credential, scopes: cursor.list('{}', 1, () => cursor.ident()), span: cursor.from(first) };
    }
    case 'envelope':
      return { kind: 'envelope', param: cursor.ident(), span: cursor.from(first) };
    case 'audience': {
      const audience = cursor.ident();
      return {
        kind: 'audience',
        audience,
        owner: cursor.take('for') ? cursor.ident() : null,
        span: cursor.from(first),
      };
    }
    case 'freshness':
      return { kind: 'freshness', ageMs: cursor.durationMs(), span: cursor.from(first) };
    case 'budget': {
      const budget = cursor.dashedName();
      cursor.expect('cost');
      const { kind, text } = cursor.peek();
      const isConstant =
        cursor.declarationOf('const', text) !== undefined && !params.some(({ name }) => name.text === text);
      const param = kind === 'word' && !isConstant ? cursor.ident() : null;
      const cost: Expr = param ? { kind: 'name', name: param.text, span: param.span } : amount(cursor);
      return { kind: 'budget', budget, cost, span: cursor.from(first) };
    }
    case 'once': {
      cursor.expect('per');
      // A parameter may be called `kind`; then a comma, a brace or another clause follows it.
      const atParam = (): boolean => [',', '}', ...KEYWORDS].some((follower) => cursor.at(follower, 1));
      return {
        kind: 'oncePer',
        params: cursor.bareList(() => atClause(cursor) && !atParam()),
        span: cursor.from(first),
      };
    }
  }
}

export function amount(cursor: Cursor): Expr {
  const { kind, span } = cursor.peek();
  if (kind === 'decimal') return { kind, text: cursor.next().text, span };
  const expr = constantExpression(cursor);
  const value = evaluate(cursor, expr);
  if (typeof value === 'object' && value.kind === 'decimal')
    return { kind: 'decimal', text: value.text, span: expr.span };
  return { kind: 'int', value: integerOf(cursor, expr), span: expr.span };
}

function label(cursor: Cursor): Ident {
  const first = cursor.ident('a label');
  return cursor.take(':') ? { text: `${first.text}:${cursor.ident().text}`, span: cursor.from(first) } : first;
}

function target(cursor: Cursor): Target {
  const name = cursor.ident();
  cursor.expect(':');
  const exact = cursor.take('exact');
  return { name, exact, values: cursor.at('[') ? cursor.list('[]', 1, () => cursor.string()) : [cursor.string()] };
}
