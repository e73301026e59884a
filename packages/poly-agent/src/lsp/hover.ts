// A declaration as it is written, with what the compiler has worked out of it.
import {
  clipped,
  codeBlock,
  LINE_BREAK,
  type Place,
  printable,
  type Shape,
  showCount,
  showDomain,
} from '@poly-lang/core';
import type { Analysis, TypedBlock, TypedMachine, TypedStmt } from '@poly-lang/lang';
import { type Declared, showType } from '@poly-lang/lang/symbols';
import type { Verdict } from './verdicts.ts';

const [TEXT_LENGTH_MAX, DOMAIN_DEPTH_MAX] = [1200, 3];

function domainOf(shape: Shape, depth = 0): string {
  if ('check' in shape && shape.check) {
    const note = shape.kind === 'int' && shape.quantity ? ', the least of each stretch' : '';
    return showDomain(shape, 'domain') + note;
  }
  if (depth > DOMAIN_DEPTH_MAX) return '…';
  const inBraces = (places: readonly Place[]): string =>
    `{ ${places.map(({ name, shape }) => `${name}: ${domainOf(shape, depth + 1)}`).join(', ')} }`;
  switch (shape.kind) {
    case 'bool':
      return '{ false, true }';
    case 'conf':
      return `{ ${shape.points.map((thousandths) => thousandths / 1000).join(', ')} }`;
    case 'identity':
      return [showCount(shape.standIns, 'stand-in'), shape.self && 'self', shape.none && 'none']
        .filter(Boolean)
        .join(' or ');
    case 'map':
      return `${domainOf(shape.entry, depth + 1)} in each of ${showCount(shape.size, 'place')}`;
    case 'record':
      return inBraces(shape.fields);
    case 'union':
      return shape.constructors
        .map(({ name, fields }) => (fields.length > 0 ? `${name} ${inBraces(fields)}` : name))
        .join(' | ');
    default:
      return showDomain(shape, 'domain');
  }
}

function statementsIn(block: TypedBlock | null): TypedStmt[] {
  return (block ?? []).flatMap((stmt) => {
    if (stmt.kind === 'if') return statementsIn([...stmt.consequent, ...stmt.alternate]);
    if (stmt.kind === 'match') return stmt.arms.flatMap(({ body }) => statementsIn(body));
    return stmt.kind === 'for' ? [stmt, ...statementsIn(stmt.body)] : [stmt];
  });
}

function workedOut({ kind, name, owner, heading, children }: Declared, machines: readonly TypedMachine[]): string[] {
  const holder = owner?.kind === 'action' ? owner.owner : owner;
  const machine = machines.find((each) => holder?.kind === 'machine' && each.name === holder.name);
  if (!machine) return [];
  const { fields, actions } = machine.description;
  const paramsOf = (action: string | undefined): readonly Place[] =>
    actions.find((each) => each.name === action)?.params ?? [];
  if (kind === 'action')
    return paramsOf(name).map(({ shape }, at) => `domain of ${children[at].name}: ${domainOf(shape)}`);
  if (kind === 'local') {
    const stmt = machine.handlers.flatMap(statementsIn).find(({ span }) => span.start === heading.start);
    const local = stmt?.kind === 'let' ? stmt.local : stmt?.kind === 'for' && stmt.binder;
    return local ? [`type: ${showType(local.type)}`] : [];
  }
  const places = kind === 'field' ? fields : kind === 'parameter' ? paramsOf(owner?.name) : [];
  return places.filter((place) => place.name === name).map(({ shape }) => `domain: ${domainOf(shape)}`);
}

export function written(symbol: Declared): string {
  const { home, heading, kind, owner, shownAs, sort, name } = symbol;
  if (kind === 'constructor' && owner) return written(owner);
  if (shownAs) return name + written(shownAs).slice(shownAs.span.end - shownAs.span.start);
  if (kind === 'local' && heading === symbol.span && sort && sort.kind !== 'map') return `${name}: ${sort.name}`;
  const indent = /[ \t]*$/.exec(home.text.slice(Math.max(0, heading.start - 80), heading.start))?.[0] ?? '';
  const lines = home.text.slice(heading.start, heading.end).split(LINE_BREAK);
  return clipped(
    lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)).join('\n'),
    TEXT_LENGTH_MAX,
  );
}

/** The `//` lines directly above a declaration that starts its line. */
function commentAbove({ home, heading }: Declared): string {
  const lines = home.text.slice(Math.max(0, heading.start - TEXT_LENGTH_MAX), heading.start).split(LINE_BREAK);
  if (lines.pop()?.trim() !== '') return '';
  const comment = lines.slice(lines.findLastIndex((line) => !/^\s*\/\//.test(line)) + 1);
  return comment.map((line) => line.trim()).join('\n');
}

/** All in code blocks, so that a program's text is never read as Markdown. */
const fenced = (language: string, text: string): string => codeBlock(text.replace(/[^\n\t -~]+/g, printable), language);

export function hoverText(symbol: Declared, analysis: Analysis, verdict: Verdict | undefined): string {
  const { kind, owner } = symbol;
  const facts = [
    owner?.owner && kind !== 'local' ? `${kind} of ${owner.name}` : kind,
    ...workedOut(symbol, analysis.ok ? analysis.machines : []).map((fact) => clipped(fact, TEXT_LENGTH_MAX)),
    verdict?.title,
    verdict?.detail,
  ];
  const declaration = [commentAbove(symbol), written(symbol)].filter(Boolean).join('\n');
  return `${fenced('poly', declaration)}\n${fenced('text', facts.filter(Boolean).join('\n'))}`;
}
