// The small ways to break a program, as edits of its text.
import type { ConstructorDecl, Def, Expr, Ident, MachineDecl, Module, Span, Stmt } from '@poly-lang/core';
import type { Edit } from './edits.ts';
import { conjunctsOf, definitionsReadBy, functionsOf, nodesIn } from './reads.ts';
import type { MutationKind } from './result.ts';
import { isBehaviour, ownMachines } from './shield.ts';

interface Change {
  readonly kind: MutationKind;
  /** The static rules may refuse the plainest way to write it, so the first that they accept is used. */
  readonly spellings: readonly Spelling[];
}

export interface Spelling extends Edit {
  readonly description: string;
}

export interface Mutation extends Change {
  readonly within: string;
  readonly isInFunction: boolean;
}

interface Site {
  readonly text: string;
  readonly fields: readonly string[];
  /** The parameters and binders, any of which may hide a field or a constructor. */
  readonly locals: ReadonlySet<string>;
  readonly unions: readonly (readonly ConstructorDecl[])[];
}

const SHIFTS: Readonly<Record<string, string>> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>', '==': '!=', '!=': '==' };
const COMPARISON_OR_COMMENT = /\/\/.*|\/\*[\s\S]*?\*\/|[<>=!]=?/g;
const NOWHERE: Span = { start: 0, end: 0 };
const BOOLS: ConstructorDecl[] = ['true', 'false'].map((text) => ({ name: { text, span: NOWHERE }, fields: [] }));
const QUOTE_LENGTH_MAX = 60;

const textAt = ({ text }: Site, { start, end }: Span): string => text.slice(start, end);

function quote(site: Site, span: Span): string {
  const characters = [...textAt(site, span).replace(/\s+/g, ' ')];
  return `\`${characters.slice(0, QUOTE_LENGTH_MAX).join('')}${characters.length > QUOTE_LENGTH_MAX ? '…' : ''}\``;
}

const change = (kind: MutationKind, span: Span, description: string, texts: readonly string[]): Change => ({
  kind,
  spellings: texts.map((text) => ({ ...span, text, description })),
});

/** An arm needs a body, a binder a use, and a path a write. `f' = f` is a write that changes nothing. */
function drop(site: Site, kind: MutationKind, stmt: Stmt, what = quote(site, stmt.span)): Change {
  const fields = 'field' in stmt ? [stmt.field.text] : site.fields;
  const keeps = fields.map((field) => `${field}' = ${site.locals.has(field) ? 'pre.' : ''}${field}`);
  const skipped = `if false { ${textAt(site, stmt.span)} }`;
  const texts = ['', '{ }', ...keeps, skipped, ...keeps.map((keep) => `${skipped} else { ${keep} }`)];
  return change(kind, stmt.span, `drop ${what}`, texts);
}

/** `require a && b` is graded as two `require` statements would be. */
function dropRequire(site: Site, stmt: Extract<Stmt, { kind: 'require' }>): Change[] {
  const conjuncts = conjunctsOf(stmt.condition);
  const parts = conjuncts.map(({ span }) =>
    change('drop-condition', span, `drop the condition ${quote(site, span)}`, [
      'true',
      `(true || (${textAt(site, span)}))`,
    ]),
  );
  const whole = drop(site, 'drop-require', stmt, `the \`require\` of ${quote(site, stmt.condition.span)}`);
  return [whole, ...(conjuncts.length > 1 ? parts : [])];
}

/** The name in an expression that may be a constructor's. */
function constructorIn(site: Site, expr: Expr | Stmt): Ident | undefined {
  if (expr.kind === 'construct') return expr.path.at(-1);
  if (expr.kind === 'member') return expr.member;
  if (expr.kind !== 'name' || site.locals.has(expr.name) || site.fields.includes(expr.name)) return undefined;
  return { text: expr.name, span: expr.span };
}

const unionsWith = ({ unions }: Site, name: Ident | undefined): Site['unions'] =>
  unions.filter((union) => union.some((each) => each.name.text === name?.text));

function shift(site: Site, { operator, left, right, span }: Extract<Expr, { kind: 'binary' }>): Change[] {
  if (!Object.hasOwn(SHIFTS, operator)) return [];
  // A test for a constructor is mutated by swapping that.
  if ([left, right].some((side) => unionsWith(site, constructorIn(site, side)).length > 0)) return [];
  const between = site.text.slice(left.span.end, right.span.start);
  const found = [...between.matchAll(COMPARISON_OR_COMMENT)].find(([mark]) => mark === operator);
  if (!found) return [];
  const start = left.span.end + found.index;
  const description = `change \`${operator}\` to \`${SHIFTS[operator]}\` in ${quote(site, span)}`;
  return [change('shift-comparison', { start, end: start + operator.length }, description, [SHIFTS[operator]])];
}

/** To the next of its type that fits and is not among those `listed` beside it. `whole` includes any payload. */
function swap(site: Site, name: Ident | undefined, whole: Span, listed: readonly (string | undefined)[]): Change[] {
  if (!name) return [];
  const others = unionsWith(site, name).flatMap((union) => {
    const at = union.findIndex((each) => each.name.text === name.text);
    return [...union.slice(at + 1), ...union.slice(0, at)].filter((each) => !listed.includes(each.name.text));
  });
  const spellings = others.map(({ name: { text }, fields }) => ({
    start: name.span.start,
    end: fields.length > 0 ? name.span.end : whole.end,
    text,
    description: `swap \`${name.text}\` for \`${text}\``,
  }));
  return spellings.length > 0 ? [{ kind: 'swap-constructor', spellings }] : [];
}

function changesTo(site: Site, node: Expr | Stmt, listed: readonly (string | undefined)[]): Change[] {
  switch (node.kind) {
    case 'require':
      return dropRequire(site, node);
    case 'reject':
      return [drop(site, 'drop-require', node)];
    case 'write':
    case 'writeEntry':
      return [drop(site, 'drop-write', node)];
    case 'emit':
    case 'decide':
    case 'send':
    case 'after':
    case 'cancel':
      return [drop(site, 'drop-intent', node)];
    case 'binary':
      return shift(site, node);
    case 'is': {
      const names = node.constructors.flatMap((path) => path.slice(-1));
      const tested = names.map(({ text }) => text);
      return names.flatMap((name) => swap(site, name, name.span, tested));
    }
    default:
      return swap(site, constructorIn(site, node), node.span, listed);
  }
}

function changesIn(site: Site, tree: unknown): Change[] {
  const nodes = nodesIn(tree);
  const lists = new Map<unknown, (string | undefined)[]>();
  for (const node of nodes) {
    if (node.kind !== 'in') continue;
    const listed = node.options.map((option) => constructorIn(site, option)?.text);
    for (const option of node.options) lists.set(option, listed);
  }
  return nodes.flatMap((node) => changesTo(site, node, lists.get(node) ?? []));
}

const bindersOf = (node: Expr | Stmt): Ident[] =>
  node.kind === 'let' ? [node.name] : 'binder' in node ? [node.binder] : [];

const namesInPatterns = (node: Expr | Stmt): string[] =>
  (node.kind === 'match' ? node.arms : []).flatMap(({ pattern: { path, entries } }) => [
    ...path.map(({ text }) => text),
    ...entries.flatMap(({ value }) => (value.kind === 'name' ? [value.name] : [])),
  ]);

/** In text order. Only what decides a step is mutated: handlers, guards, and the functions that they call. */
export function mutationsOf(module: Module, text: string): Mutation[] {
  const unions = [...module.decls.flatMap((decl) => (decl.kind === 'union' ? [decl.constructors] : [])), BOOLS];
  function siteOf(machine: MachineDecl | null, params: readonly Ident[], body: unknown): Site {
    const fields = machine?.fields.map(({ name }) => name.text) ?? [];
    const constructors = new Set(unions.flat().map(({ name }) => name.text));
    const nodes = nodesIn(body);
    const locals = new Set([
      ...[...params, ...nodes.flatMap(bindersOf)].map((name) => name.text),
      ...nodes.flatMap(namesInPatterns).filter((name) => !constructors.has(name)),
    ]);
    return { text, fields, locals, unions };
  }
  const placed = (changes: readonly Change[], within: string, isInFunction = false): Mutation[] =>
    changes.map((each) => ({ ...each, within, isInFunction }));

  const functions = new Map<Def, MachineDecl | null>();
  const inMachines = ownMachines(module).flatMap((machine) => {
    const behaviour = machine.items.filter(isBehaviour);
    for (const read of definitionsReadBy(behaviour, module, machine))
      if (read.kind === 'def') functions.set(read, functionsOf(machine).includes(read) ? machine : null);
    return behaviour.flatMap((item) => {
      if (item.kind === 'guard') {
        const site = siteOf(machine, [], item.condition);
        const dropped = change('drop-guard', item.span, `drop the guard ${quote(site, item.condition.span)}`, ['']);
        return placed([dropped, ...changesIn(site, item.condition)], machine.name.text);
      }
      const params = machine.items.flatMap((each) =>
        each.kind === 'action' && each.name.text === item.action.text ? each.params.map(({ name }) => name) : [],
      );
      if (item.by) params.push(item.by.name);
      return placed(
        changesIn(siteOf(machine, params, item.body), item.body),
        `${machine.name.text}.${item.action.text}`,
      );
    });
  });
  const inFunctions = [...functions].flatMap(([{ name, params, body }, machine]) =>
    placed(
      changesIn(
        siteOf(
          machine,
          params.map((param) => param.name),
          body,
        ),
        body,
      ),
      `${machine ? `${machine.name.text}.` : ''}${name.text}`,
      true,
    ),
  );
  return [...inMachines, ...inFunctions].sort((a, b) => a.spellings[0].start - b.spellings[0].start);
}
