// Resolves the names of a handler's body.
import type { Block, Call, Ident, Pattern, Stmt, TimerKey } from '@poly-lang/core';
import { KEYWORD_CONSTANTS, nameOf } from '../types/names.ts';
import { declare } from './declare.ts';
import { entryOf, keyOf, readArguments, readConstructor, readExpr, readFolded } from './expressions.ts';
import { binding, find, HOLE, type Sight, seek, sortOf } from './sight.ts';
import { type Declared, type Sort, tableOf } from './symbol.ts';

export function readInvocation(sight: Sight, call: Call, machine: Sort, kind: 'action' | 'effect'): void {
  readArguments(sight, call, [seek(sight, call.callee, tableOf(machine, kind))]);
}

/** Gives what the arm sees. */
function readPattern(outer: Sight, { path, entries }: Pattern, subject: Sort): Sight {
  const { module, constructors } = outer.reading;
  const constant = { ...outer, variables: [] };
  let sight = outer;
  function leaf(name: Ident, sort: Sort, field?: Declared | null): void {
    const tables = [tableOf(module, 'constant'), tableOf(sort, 'constructor'), constructors];
    const isKeyword = KEYWORD_CONSTANTS.includes(name.text);
    if (name.text === HOLE) readConstructor(outer, [name], sort);
    else if (find(name.text, tables)) readExpr(constant, { kind: 'name', name: name.text, span: name.span }, sort);
    else if (name.text !== '_' && !isKeyword) sight = binding(sight, name, { sort, shownAs: field ?? undefined });
  }
  if (path.length === 1 && entries.length === 0) leaf(path[0], subject);
  else {
    const fields = tableOf(readConstructor(outer, path, subject), 'field');
    for (const { key, value } of entries) {
      const field = seek(outer, key, fields);
      if (value.kind === 'name') leaf(nameOf(value), sortOf(outer, field), field);
      else readExpr(constant, value, sortOf(outer, field));
    }
  }
  return sight;
}

/** The first `after` that names a timer declares it. */
export function declareTimers(machine: Declared, block: Block): void {
  for (const stmt of block) {
    if (stmt.kind === 'after' && stmt.key.name.text !== HOLE && !tableOf(machine, 'timer').has(stmt.key.name.text))
      declare(machine, 'timer', stmt.key.name, { heading: stmt.span });
    if (stmt.kind === 'if') declareTimers(machine, [...stmt.consequent, ...stmt.alternate]);
    if (stmt.kind === 'match') for (const { body } of stmt.arms) declareTimers(machine, body);
    if (stmt.kind === 'for') declareTimers(machine, stmt.body);
  }
}

function readTimer(sight: Sight, { name, index }: TimerKey): void {
  seek(sight, name, tableOf(sight.machine, 'timer'));
  if (index) readExpr(sight, index);
}

function readStatement(sight: Sight, stmt: Exclude<Stmt, { kind: 'let' }>): unknown {
  const { machine } = sight;
  const written = (field: Ident): Sort => sortOf(sight, seek(sight, field, tableOf(machine, 'field')));
  switch (stmt.kind) {
    case 'reject':
      return null;
    case 'require':
      return readExpr(sight, stmt.condition);
    case 'write':
      return readExpr(sight, stmt.value, written(stmt.field));
    case 'writeEntry': {
      const map = written(stmt.field);
      readExpr(sight, { kind: 'name', name: stmt.base.text, span: stmt.base.span }, map);
      readExpr(sight, stmt.key, keyOf(map));
      return readExpr(sight, stmt.value, entryOf(map));
    }
    case 'if':
      readExpr(sight, stmt.condition);
      readBlock(sight, stmt.consequent);
      return readBlock(sight, stmt.alternate);
    case 'match': {
      const subject = readExpr(sight, stmt.subject);
      for (const { pattern, body } of stmt.arms) readBlock(readPattern(sight, pattern, subject), body);
      return null;
    }
    case 'for':
      // That reads both ends as constants, and the upper one is then read again for what it is.
      readFolded(sight, stmt.binder.span.start, 2);
      readExpr(sight, stmt.to);
      return readBlock(binding(sight, stmt.binder, { heading: stmt.span }), stmt.body);
    case 'emit':
    case 'decide':
      return readInvocation(sight, stmt.call, machine, 'effect');
    case 'send':
      return readInvocation(sight, stmt.call, readExpr(sight, stmt.target), 'action');
    case 'after':
      if (stmt.times) readExpr(sight, stmt.times);
      readInvocation(sight, stmt.call, machine, 'action');
      return readTimer(sight, stmt.key);
    case 'cancel':
      return readTimer(sight, stmt.key);
  }
}

export function readBlock(outer: Sight, block: Block): void {
  let sight = outer;
  for (const stmt of block) {
    if (stmt.kind !== 'let') readStatement(sight, stmt);
    else sight = binding(sight, stmt.name, { sort: readExpr(sight, stmt.value), heading: stmt.span });
  }
}
