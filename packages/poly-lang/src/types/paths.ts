// The rules along each path through a handler's text. Paths are never listed: a branch's facts are merged into its
// parent's, so the work is linear in the unrolled text.
import type { Ident, Span, Value } from '@poly-lang/core';
import { fold } from './fold.ts';
import { report } from './scope.ts';
import type { MachineScope } from './statements.ts';
import type { TypedBlock, TypedExpr, TypedStmt } from './tree.ts';
import { isUnknown, staticRange } from './type.ts';

/** What some path has done by this point, beyond what its `outer` facts say. */
interface Facts {
  readonly done: Set<string>;
  readonly outer: Facts | null;
  /** Set while some path has done nothing yet, to the last branch that it took. */
  idleSince: Span | null;
  /** False once every path has rejected. */
  open: boolean;
}

const WROTE = 'wrote';

function has(facts: Facts | null, deed: string): boolean {
  return facts !== null && (facts.done.has(deed) || has(facts.outer, deed));
}

export function checkPaths(scope: MachineScope, handler: Ident, body: TypedBlock): void {
  const { unit, machine } = scope;
  const constants = new Map<number, Value>();
  /** For a local that is not constant, a number that is the same whenever its expression is. */
  const symbols = new Map<number, number>();
  const spellings = new Map<string, number>();

  function symbolOf(expr: TypedExpr, part = -1): number {
    /** The locals that the expression itself binds, which have other ids wherever else it is written. */
    const own = new Map<number, number>();
    const spell = (key: string, node: unknown): unknown => {
      if (key === 'type') return undefined;
      const { kind, id = -1 } = (node ?? {}) as { kind?: string; id?: number };
      if (key === 'binder' || key === 'local') return own.set(id, own.size).size;
      if (kind !== 'local') return node;
      if (own.has(id)) return { own: own.get(id) };
      return { constant: constants.get(id), symbol: symbols.get(id) ?? `bound ${id}` };
    };
    const constant = fold(expr, constants);
    const spelling = `${part} ${constant === undefined ? JSON.stringify(expr, spell) : JSON.stringify(constant)}`;
    if (!spellings.has(spelling)) spellings.set(spelling, spellings.size);
    return spellings.get(spelling) ?? -1;
  }

  function branch(facts: Facts, span: Span, blocks: readonly TypedBlock[]): void {
    const ends = blocks.map((block) =>
      walk({ done: new Set(), outer: facts, idleSince: facts.idleSince && span, open: true }, block),
    );
    const open = ends.filter((end) => end.open);
    for (const { done } of open) for (const deed of done) facts.done.add(deed);
    facts.idleSince = open.find(({ idleSince }) => idleSince)?.idleSince ?? null;
    facts.open = open.length > 0;
  }

  function walk(facts: Facts, block: TypedBlock): Facts {
    for (const stmt of block) if (facts.open) visit(facts, stmt);
    return facts;
  }

  function write(facts: Facts, { field, key, span }: Extract<TypedStmt, { kind: 'write' }>): void {
    if (field >= 0 && (has(facts, `whole ${field}`) || (!key && has(facts, `entry ${field}`)))) {
      const text = machine.fields[field].name;
      report(
        unit,
        'PL2102',
        { text, span },
        `one path writes \`${text}\` twice`,
        'writes apply together, so write each field once, in an `if` and its `else`.',
      );
    }
    facts.done.add(`${key ? 'entry' : 'whole'} ${field}`).add(WROTE);
  }

  function visit(facts: Facts, stmt: TypedStmt): void {
    switch (stmt.kind) {
      case 'require':
      case 'reject':
        if (has(facts, WROTE))
          report(unit, 'PL2101', stmt, 'this can reject after a write', 'move it above the first write.');
        facts.open = stmt.kind === 'require';
        return;
      case 'let': {
        const constant = fold(stmt.value, constants);
        if (constant === undefined) constants.delete(stmt.local.id);
        else constants.set(stmt.local.id, constant);
        symbols.set(stmt.local.id, symbolOf(stmt.value));
        return;
      }
      case 'if':
        branch(facts, stmt.span, [stmt.consequent, stmt.alternate]);
        return;
      case 'match':
        for (const { pattern } of stmt.arms) {
          for (const part of pattern.kind === 'constructor' ? pattern.fields : [pattern]) {
            if (part.kind === 'any' && part.binder) symbols.set(part.binder.id, symbolOf(stmt.subject, part.binder.id));
          }
        }
        branch(
          facts,
          stmt.span,
          stmt.arms.map((arm) => arm.body),
        );
        return;
      case 'for': {
        const surely = isUnknown(stmt.to.type) ? stmt.over.max : staticRange(stmt.to.type).min;
        for (let value = stmt.over.min; value <= stmt.over.max && facts.open; value++) {
          constants.set(stmt.binder.id, value);
          if (value <= surely) walk(facts, stmt.body);
          else branch(facts, stmt.span, [stmt.body, []]);
        }
        return;
      }
      case 'write':
        write(facts, stmt);
        break;
      case 'after': {
        const { name, index } = stmt.timer;
        const deed = `timer ${name} ${index && symbolOf(index)}`;
        if (has(facts, deed) && !(index && isUnknown(index.type))) {
          report(
            unit,
            'PL2301',
            { text: name, span: stmt.span },
            `one path arms the timer \`${name}\` twice`,
            'the second would replace the first. Give each its own key.',
          );
        }
        facts.done.add(deed);
        break;
      }
      default:
        break;
    }
    facts.idleSince = null;
  }

  const { open, idleSince } = walk({ done: new Set(), outer: null, idleSince: handler.span, open: true }, body);
  if (!open || !idleSince) return;
  const message = `one path through \`${handler.text}\` neither writes, emits nor rejects`;
  report(
    unit,
    'PL2201',
    { text: handler.text, span: idleSince },
    message,
    'say what happens there, as in `else { reject "reason" }`.',
  );
}
