import type { Ident, MonitorEdge, PolicyDecl, PolicyItem, Span, Text } from '@poly-lang/core';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';

const ITEM_WORDS = ['obligation', 'never'];
const EDGE_WORDS = ['from', 'deny', 'end'];

interface Heading {
  readonly first: { readonly span: Span };
  readonly name: Ident;
  readonly text: Text;
}

export function policy(cursor: Cursor): PolicyDecl {
  const first = cursor.next();
  const name = cursor.dashedName();
  cursor.expect('{');
  if (!cursor.take('scope')) cursor.fail('`scope`', 'a policy starts with the module that it governs: `scope "shop"`.');
  const scope = cursor.string();
  const items = cursor.sequence(
    () => cursor.resumesAt(ITEM_WORDS),
    () => item(cursor),
  );
  cursor.expect('}');
  return { kind: 'policy', name, scope, items, span: cursor.from(first) };
}

function item(cursor: Cursor): PolicyItem {
  if (!ITEM_WORDS.some((word) => cursor.at(word))) cursor.failToStart('`obligation` or `never`', ITEM_WORDS);
  const first = cursor.next();
  const name = cursor.dashedName();
  if (cursor.peek().kind !== 'string') {
    cursor.fail('a sentence in double quotes', 'say what it means, for the person who is asked to approve.');
  }
  const text = cursor.string();
  if (first.text === 'never') {
    cursor.expect(':', 'allow', 'when');
    return { kind: 'neverAllow', name, text, when: expression(cursor), span: cursor.from(first) };
  }
  const body = cursor.oneOf(['rule', 'machine']) === 'rule' ? rule : monitor;
  cursor.expect('{');
  return body(cursor, { first, name, text });
}

function rule(cursor: Cursor, { first, name, text }: Heading): PolicyItem {
  const when = cursor.take('when') ? expression(cursor) : null;
  if (!cursor.take('require')) cursor.failToStart('`require`', ['when', 'require']);
  const require = expression(cursor);
  cursor.expect('else');
  const otherwise = cursor.oneOf(['deny', 'warn', 'escalate']);
  const saysUnknown = cursor.take('on');
  if (saysUnknown) cursor.expect('unknown');
  const onUnknown = saysUnknown ? cursor.oneOf(['escalate', 'deny', 'skip']) : null;
  cursor.expect('}');
  return { kind: 'rule', name, text, when, require, else: otherwise, onUnknown, span: cursor.from(first) };
}

function monitor(cursor: Cursor, { first, name, text }: Heading): PolicyItem {
  if (!cursor.take('states')) cursor.failToStart('`states`', ['states']);
  const states = cursor.bareList(() => cursor.at('initial') && !cursor.at(',', 1) && !endsWithInitial(cursor));
  if (!cursor.take('initial')) cursor.failToStart('`initial`', ['initial']);
  const initial = cursor.ident('a state');
  const edges: MonitorEdge[] = [];
  while (!cursor.take('end')) edges.push(edge(cursor));
  const ends = cursor.bareList(() => false);
  cursor.expect('}');
  return { kind: 'monitor', name, text, states, initial, edges, ends, span: cursor.from(first) };
}

/** Whether the last state is itself called `initial`, as in `states A, initial  initial A`. */
const endsWithInitial = (cursor: Cursor): boolean =>
  cursor.at('initial', 1) && EDGE_WORDS.some((word) => cursor.at(word, 3));

function edge(cursor: Cursor): MonitorEdge {
  const first = cursor.peek();
  const states = () => cursor.bareList(() => cursor.at('when') && !cursor.at(',', 1) && !cursor.at('when', 1));
  const condition = () => {
    cursor.expect('when');
    return expression(cursor);
  };
  if (cursor.take('from')) {
    const from = cursor.take('*') ? null : states();
    const when = condition();
    cursor.expect('->');
    return { kind: 'from', from, when, to: cursor.ident('a state'), span: cursor.from(first) };
  }
  if (!cursor.take('deny')) cursor.failToStart('`from`, `deny in` or `end`', EDGE_WORDS);
  cursor.expect('in');
  const within = states();
  const when = condition();
  cursor.expect('reason');
  return { kind: 'denyIn', states: within, when, reason: cursor.string(), span: cursor.from(first) };
}
