import type { ConfigurationDecl, InstanceDecl, Integer, Property } from '@poly-lang/core';
import type { Cursor } from './cursor.ts';
import { entry, wholeNumber } from './expressions.ts';
import { instancePath, PROPERTY_KEYWORDS, property } from './properties.ts';

const KEYWORDS = ['inputs', 'bounds', ...PROPERTY_KEYWORDS];

type Input = ConfigurationDecl['inputs'][number];

export function configuration(cursor: Cursor): ConfigurationDecl {
  const first = cursor.next();
  const name = cursor.dashedName();
  const span = cursor.from(first);
  const instances: InstanceDecl[] = [];
  const inputs: Input[][] = [];
  const transits: Integer[][] = [];
  const properties: Property[] = [];
  const atInstance = (): boolean => cursor.peek().kind === 'word' && (cursor.at(':', 1) || cursor.at('[', 1));
  cursor.braced(
    () => atInstance() || cursor.resumesAt(KEYWORDS),
    () => {
      if (atInstance()) instances.push(instance(cursor));
      else if (cursor.take('inputs')) inputs.push(cursor.list('{}', 0, () => input(cursor)));
      else if (cursor.take('bounds')) transits.push(cursor.list('{}', 0, () => transit(cursor)));
      else if (PROPERTY_KEYWORDS.some((word) => cursor.at(word))) properties.push(property(cursor));
      else cursor.failToStart('an instance, `inputs`, `bounds` or a property', KEYWORDS);
    },
  );
  return { kind: 'configuration', name, instances, inputs: inputs.flat(), transits: transits.flat(), properties, span };
}

function instance(cursor: Cursor): InstanceDecl {
  const name = cursor.ident();
  const size = cursor.take('[') ? wholeNumber(cursor) : null;
  if (size) cursor.expect(']');
  cursor.expect(':');
  const machine = cursor.path('a machine');
  const values = cursor.at('{') ? cursor.list('{}', 0, () => entry(cursor)) : [];
  cursor.take(',');
  return { name, size, machine, values };
}

function input(cursor: Cursor): Input {
  const path = instancePath(cursor);
  if (!cursor.take('.')) cursor.fail('`.` and an action', 'an input is written `stock.Restock` or `buyers[*].Buy`.');
  return { instance: path, action: cursor.ident('an action') };
}

function transit(cursor: Cursor): Integer {
  cursor.expect('transit');
  return wholeNumber(cursor);
}
