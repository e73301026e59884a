// A machine's text, and what its handlers do with a value.
import {
  type Block,
  type Call,
  type Expr,
  Failure,
  type HandlerItem,
  type MachineDecl,
  type Shape,
  type Stmt,
  showPath,
} from '@poly-lang/core';
import { type JudgedRule, placesIn, type Tie } from '@poly-lang/gate';
import { parse } from '@poly-lang/lang';
import { decodeText } from '@poly-lang/pins/files';
import type { Machine } from '@poly-lang/run';

export interface MachineSource {
  readonly machine: Machine;
  /** From the project's folder. */
  readonly path: string;
  readonly text: string;
  readonly module: string;
  readonly decl: MachineDecl;
}

/** As it was admitted. */
export function sourceOf(machine: Machine): MachineSource {
  for (const [path, bytes] of machine.build.files) {
    if (!path.endsWith('.poly')) continue;
    const text = decodeText(Buffer.from(bytes));
    const parsed = parse(text);
    if (!parsed.ok) continue;
    const module = showPath(parsed.module.path);
    for (const decl of parsed.module.decls)
      if (decl.kind === 'machine' && `${module}.${decl.name.text}` === machine.plan.name)
        return { machine, path, text, module, decl };
  }
  throw new Failure(`The project has no file of its own that declares ${machine.plan.name}. Write the rule by hand.`);
}

export function shapeAt({ machine }: MachineSource, action: string, place: string): Shape | undefined {
  const described = machine.module.description.actions.filter(({ name }) => name === action);
  return described.flatMap(placesIn).find(({ name }) => name === place)?.shape;
}

export const handlersOf = ({ decl }: MachineSource): HandlerItem[] =>
  decl.items.filter((item) => item.kind === 'handler');

export const handlerOf = (source: MachineSource, action: string): HandlerItem | undefined =>
  handlersOf(source).find((handler) => handler.action.text === action);

function blocksIn(statement: Stmt): Block[] {
  if (statement.kind === 'if') return [statement.consequent, statement.alternate];
  if (statement.kind === 'match') return statement.arms.map(({ body }) => body);
  return statement.kind === 'for' ? [statement.body] : [];
}

export const statementsIn = (block: Block): Stmt[] =>
  block.flatMap((statement) => [statement, ...blocksIn(statement).flatMap(statementsIn)]);

export const emitsIn = ({ body }: HandlerItem): Call[] =>
  statementsIn(body).flatMap((each) => (each.kind === 'emit' || each.kind === 'decide' ? [each.call] : []));

/** `who.id` for that expression, and undefined for any that is no path. */
export function pathOf(expr: Expr): string | undefined {
  if (expr.kind !== 'member') return expr.kind === 'name' ? expr.name : undefined;
  const target = pathOf(expr.target);
  return target && `${target}.${expr.member.text}`;
}

export const isRebound = ({ body }: HandlerItem, name: string): boolean =>
  statementsIn(body).some((each) => each.kind === 'let' && each.name.text === name);

/** How a handler writes a place of its step. Undefined for the caller, and where a `let` hides it. */
export function spelling(handler: HandlerItem, place: string): string | undefined {
  const [root, ...rest] = place.split('.');
  const path = root === 'data' ? rest : root === 'claims' && handler.by ? [handler.by.name.text, ...rest] : undefined;
  return path && !isRebound(handler, path[0]) ? path.join('.') : undefined;
}

export function nameFor({ kind }: JudgedRule, { a, b, value }: Tie): string {
  if (kind === 'bounds') return `${a}-${value?.split('.').at(-1)}-in-bounds`;
  if (kind === 'never-both') return `never-both-${a}-and-${b}`;
  if (kind === 'different-people') return `${a}-and-${b}-by-different-people`;
  return kind === 'at-most-once' ? `${a}-at-most-once` : `${a}-${kind}-${b}`;
}

/** The bounds, drawn in to what the type can hold. */
export function boundsText(value: string, { min, max }: { min: number; max: number }, isConf: boolean): string {
  const [scale, least, most] = isConf ? [1000, 0, 1] : [1, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER];
  const scaled = (end: number): number => (isConf ? Number((end * scale).toFixed(6)) : end);
  const [from, to] = [Math.ceil(scaled(min)), Math.floor(scaled(max))].map((end) =>
    Math.min(Math.max(end / scale, least), most),
  );
  return `${value} >= ${from} && ${value} <= ${to}`;
}

export interface Stated {
  /** What is new, for a person to read. */
  readonly additions: readonly string[];
  /** A whole file, and the name by which the project would have it. */
  readonly text: string;
  readonly path: string;
  readonly notes: readonly string[];
}
