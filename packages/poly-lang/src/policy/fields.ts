// The fields that a policy can read of the governed machines, and their types.
import type { Ident, MachineDecl } from '@poly-lang/core';
import { innermost, quantitiesPassed, withQuantity } from '../types/quantities.ts';
import { report, reportUnknown, type Signature, type Unit } from '../types/scope.ts';
import type { TypedBlock, TypedMachine, TypedStmt } from '../types/tree.ts';
import { hull, membersOf, quantityOf, sameType, showType, staticType, type Type } from '../types/type.ts';

/** One declaration of a field. `quantities` are those that may be in it. */
export interface Declared {
  readonly name: string;
  readonly owner: string;
  readonly type: Type;
  readonly quantities: readonly string[];
  /** A quantity is passed into a plain integer inside it, where the policy's constants cannot cut it. */
  readonly hidesQuantity?: boolean;
}

const declared = (owner: string, name: string, shape: Type, passed: readonly string[] = []): Declared => ({
  name,
  owner,
  type: staticType(shape),
  quantities: [quantityOf(innermost(shape)) ?? [], passed].flat(),
});

function statementsIn(block: TypedBlock): TypedStmt[] {
  return block.flatMap((stmt) => {
    if (stmt.kind === 'if') return statementsIn([...stmt.consequent, ...stmt.alternate]);
    if (stmt.kind === 'match') return stmt.arms.flatMap(({ body }) => statementsIn(body));
    return stmt.kind === 'for' ? statementsIn(stmt.body) : [stmt];
  });
}

/** Whether a quantity became a plain integer anywhere in the tree, or in one of these locals that it reads. */
function losesQuantity(tree: unknown, locals: ReadonlySet<unknown>): boolean {
  if (typeof tree !== 'object' || tree === null) return false;
  const { passed, kind, id } = tree as Record<string, unknown>;
  if (passed || (kind === 'local' && locals.has(id))) return true;
  return Object.entries(tree).some(([key, part]) => key !== 'type' && losesQuantity(part, locals));
}

const signatureOf = (unit: Unit, { name }: TypedMachine): Signature => unit.signatures.get(name) as Signature;

export const declOf = ({ decls }: Pick<Unit, 'decls'>, { name }: TypedMachine): MachineDecl =>
  decls.find((decl) => decl.kind === 'machine' && decl.name.text === name) as MachineDecl;

/** A quantity that is passed into a plain parameter is still one to the policy, since the check has only its stretches. */
export function payloadFields(unit: Unit, machine: TypedMachine): Declared[] {
  const statements = machine.handlers.flatMap((handler) => statementsIn(handler ?? []));
  const lossy = new Set<number>();
  for (const stmt of statements) if (stmt.kind === 'let' && losesQuantity(stmt.value, lossy)) lossy.add(stmt.local.id);
  return signatureOf(unit, machine).effects.flatMap((effect, position) =>
    effect.params.map(({ name, shape }, at) => {
      const args = statements.flatMap((stmt) =>
        stmt.kind === 'emit' && stmt.effect === position ? stmt.args[at] : [],
      );
      const owner = `${machine.name}.${effect.name}`;
      if (shape.kind === 'int') return declared(owner, name, shape, args.flatMap(quantitiesPassed));
      return {
        ...declared(owner, name, shape),
        hidesQuantity: membersOf(shape).length > 0 && losesQuantity(args, lossy),
      };
    }),
  );
}

export function claimsFields(unit: Unit, machine: TypedMachine): Declared[] {
  return declOf(unit, machine).items.flatMap((item) => {
    const type = item.kind === 'handler' && item.by ? unit.typeNamed(item.by.claims) : null;
    return type?.kind === 'record' ? type.fields.map(({ name, shape }) => declared(type.name, name, shape)) : [];
  });
}

export const stateFields = (unit: Unit, machine: TypedMachine): Declared[] =>
  signatureOf(unit, machine).fields.map(({ name, shape }) => declared(machine.name, name, shape));

/** The one type that holds every field of this name. Several quantities in it become one, whose name joins theirs. */
export function typeOfField(unit: Unit, fields: readonly Declared[], field: Ident, what: string): Type {
  const found = fields.filter(({ name }) => name === field.text);
  const [first] = found;
  if (!first) {
    const names = fields.map(({ name }) => name);
    const hint = names.length === 0 ? 'the governed module declares none.' : undefined;
    return reportUnknown(unit, field, `${what} called`, names, hint).type;
  }
  const other = found.find(({ type }) => !sameType(type, first.type));
  if (other) {
    const [one, another] = [first, other].map(({ type, owner }) => `\`${showType(type)}\` in \`${owner}\``);
    const hint = 'a policy reads a field by its name alone. Give the two one type, or different names.';
    return report(unit, 'PL1201', field, `\`${field.text}\` is ${one}, and ${another}`, hint).type;
  }
  const hiding = found.find(({ hidesQuantity }) => hidesQuantity);
  if (hiding) {
    const message = `a quantity becomes a plain integer inside \`${field.text}\` of \`${hiding.owner}\`, so a policy cannot be checked on it`;
    return report(unit, 'PL1201', field, message, 'declare that part with the type of the quantity.').type;
  }
  const quantities = [...new Set(found.flatMap((each) => each.quantities))].sort();
  return withQuantity(found.map(({ type }) => type).reduce(hull), quantities.join(JOINER) || undefined);
}

const JOINER = ' or ';

/** Gives each quantity the cuts that were made in a joined one. */
export function shareCuts({ cuts }: Unit): void {
  for (const [joined, starts] of [...cuts])
    for (const quantity of joined.split(JOINER))
      cuts.set(quantity, new Set([...(cuts.get(quantity) ?? []), ...starts]));
}
