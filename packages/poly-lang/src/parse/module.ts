import { type BudgetCap, type Decl, LIMITS, type Module, type Problem, type Span } from '@poly-lang/core';
import { configuration } from './configurations.ts';
import { newConstants } from './constants.ts';
import { Cursor } from './cursor.ts';
import { constant, def } from './definitions.ts';
import { amount } from './effects.ts';
import { range } from './expressions.ts';
import { tokenize } from './lexer.ts';
import { machine } from './machines.ts';
import { policy } from './policies.ts';
import { Refusal, tooDeep } from './refusal.ts';
import { readSettings } from './settings.ts';
import { looseFields, typed } from './typed.ts';

export type Parsed =
  { readonly ok: true; readonly module: Module } | { readonly ok: false; readonly problems: readonly Problem[] };

const KEYWORDS = [
  ...['enum', 'type', 'opaque', 'claims', 'audience', 'service', 'machine', 'budget', 'credential'],
  ...['use', 'configuration', 'const', 'def', 'quantity', 'policy'],
];

/** `set` gives constants other values, as a program would write them. */
export function parse(text: string, set: ReadonlyMap<string, string> = new Map()): Parsed {
  const tokens = tokenize(text);
  let problems: Problem[] = [];
  try {
    const cursor = new Cursor(tokens, newConstants(readSettings(tokens, set)));
    problems = cursor.problems;
    const module = wholeModule(cursor);
    if (problems.length === 0) {
      refuseDeepTrees(module);
      return { ok: true, module };
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    problems.push(error.problem);
  }
  // A mistake in a constant is met again at each of its uses.
  const distinct = new Map(problems.map((problem) => [`${problem.code} ${problem.span.start}`, problem]));
  return { ok: false, problems: [...distinct.values()].sort((a, b) => a.span.start - b.span.start) };
}

function wholeModule(cursor: Cursor): Module {
  const hint = 'a program starts with its name, as in `module shop`.';
  if (cursor.peek().kind === 'end') {
    throw new Refusal({
      code: 'PL0001',
      span: cursor.peek().span,
      message: 'this file is empty: it holds no program',
      hint,
    });
  }
  if (!cursor.take('module')) cursor.fail('`module`', hint);
  const path = cursor.path();
  const starts = (): boolean => cursor.resumesAt(KEYWORDS);
  const decls = cursor.sequence(starts, () => declaration(cursor));
  if (cursor.peek().kind !== 'end') cursor.fail('a declaration');
  return { path, decls };
}

/** A chain of operators is parsed in a loop, yet every later pass recurses into it. */
function refuseDeepTrees(node: object, above = 0): void {
  const depth = 'kind' in node ? above + 1 : above;
  if (depth > LIMITS.nesting && 'span' in node) throw new Refusal(tooDeep(node.span as Span));
  const parts: unknown[] = Array.isArray(node) ? node : Object.values(node);
  for (let at = parts.length - 1; at >= 0; at--) {
    const part = parts[at];
    if (typeof part === 'object' && part && !('start' in part)) refuseDeepTrees(part, depth);
  }
}

export function declaration(cursor: Cursor): Decl {
  const first = cursor.peek();
  if (cursor.at('service') || cursor.at('machine')) return machine(cursor);
  if (cursor.at('configuration')) return configuration(cursor);
  if (cursor.at('const')) return constant(cursor);
  if (cursor.at('def')) return def(cursor);
  if (cursor.take('use')) return { kind: 'use', path: cursor.path('a module'), span: cursor.from(first) };
  if (cursor.take('quantity'))
    return { kind: 'quantity', name: cursor.ident(), range: range(cursor), span: cursor.from(first) };
  if (cursor.take('type')) return typeDeclaration(cursor);
  if (cursor.take('budget')) return budget(cursor);
  if (cursor.take('credential')) return credential(cursor);
  if (cursor.take('opaque')) return { kind: 'opaque', name: cursor.ident(), span: cursor.from(first) };
  if (cursor.take('enum')) {
    const name = cursor.ident();
    const constructors = cursor.list('{}', 1, () => ({ name: cursor.ident('a constructor'), fields: [] }));
    return { kind: 'union', name, constructors, span: cursor.from(first) };
  }
  if (cursor.take('claims')) {
    const name = cursor.ident();
    return { kind: 'claims', name, fields: looseFields(cursor, () => typed(cursor)), span: cursor.from(first) };
  }
  if (cursor.take('audience')) {
    cursor.expect('{');
    const classes = [cursor.ident()];
    while (cursor.take('<')) classes.push(cursor.ident());
    cursor.expect('}');
    return { kind: 'audience', classes, span: cursor.from(first) };
  }
  if (cursor.at('policy')) return policy(cursor);
  return cursor.failToStart('a declaration, such as `enum`, `type` or `machine`', KEYWORDS);
}

function typeDeclaration(cursor: Cursor): Decl {
  const first = cursor.peek(-1);
  const name = cursor.ident();
  const fields = () => cursor.list('{}', 1, () => typed(cursor));
  cursor.expect('=');
  if (cursor.at('{')) return { kind: 'record', name, fields: fields(), span: cursor.from(first) };
  cursor.take('|');
  const constructors = [];
  do {
    constructors.push({ name: cursor.ident('a constructor or `{`'), fields: cursor.at('{') ? fields() : [] });
  } while (cursor.take('|'));
  return { kind: 'union', name, constructors, span: cursor.from(first) };
}

function budget(cursor: Cursor): Decl {
  const first = cursor.peek(-1);
  const name = cursor.dashedName();
  const caps: BudgetCap[] = [];
  cursor.expect('{');
  while (cursor.take('cap')) {
    const unit = cursor.ident('a unit');
    const limit = amount(cursor);
    cursor.expect('per');
    const period = cursor.oneOf(['run', 'hour', 'day', 'month']);
    const perScope = cursor.take('per');
    if (perScope) cursor.expect('scope');
    caps.push({ unit, amount: limit, period, perScope });
  }
  const hasOutcome = cursor.take('on');
  if (hasOutcome) cursor.expect('exhausted');
  const onExhausted = hasOutcome ? cursor.oneOf(['deny', 'escalate']) : null;
  cursor.expect('}');
  return { kind: 'budget', name, caps, onExhausted, span: cursor.from(first) };
}

function credential(cursor: Cursor): Decl {
  const first = cursor.peek(-1);
  const name = cursor.ident();
  cursor.expect(':');
  const scheme = cursor.ident();
  cursor.expect('{');
  const provider = cursor.take('provider') ? cursor.string() : null;
  const grant = cursor.take('grant') ? cursor.ident() : null;
  cursor.expect('scopes');
  const scopes = cursor.list('{}', 1, () => cursor.ident());
  cursor.expect('}');
  return { kind: 'credential', name, scheme, provider, grant, scopes, span: cursor.from(first) };
}
