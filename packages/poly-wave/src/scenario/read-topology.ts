import type { NodeSpec } from './format.ts';
import { EQUALITIES, type EqualityName, FUNCTIONS, type FunctionName } from './functions.ts';
import { countAt, fieldsAt, listAt, oneOf, quote, refuse, textAt } from './shapes.ts';

const CONCURRENCY_MAX = 1_000_000;

function readNode(name: string, json: unknown, names: ReadonlySet<string>): NodeSpec {
  const where = `node ${quote(name)}`;
  if (typeof json !== 'object' || json === null) refuse(where, 'must be a list of dependencies, or an object');
  const fields = Array.isArray(json) ? { deps: json } : fieldsAt(json, where);
  const at = (key: string): string => `${where}: "${key}"`;
  const nodeAt = (value: unknown, key: string): string => {
    const other = textAt(value, `${where}: a name in "${key}"`);
    return names.has(other) ? other : refuse(where, `names ${quote(other)}, which is not in "topology"`);
  };
  const nodesAt = (key: string): string[] => listAt(fields[key], at(key)).map((each) => nodeAt(each, key));
  const { equals: equality = 'json', fn = 'sum', concurrency, innerErrors = 'fail' } = fields;
  const equals = oneOf(equality, at('equals'), Object.keys(EQUALITIES) as EqualityName[]);

  if ('track' in fields) {
    fieldsAt(fields, where, ['track', 'among', 'equals']);
    return { kind: 'tracking', name, equals, selector: nodeAt(fields.track, 'track'), among: nodesAt('among') };
  }
  if ('merge' in fields) {
    fieldsAt(fields, where, ['merge', 'among', 'concurrency', 'innerErrors', 'equals']);
    return {
      kind: 'merge',
      name,
      equals,
      selector: nodeAt(fields.merge, 'merge'),
      among: nodesAt('among'),
      concurrency: concurrency === undefined ? undefined : countAt(concurrency, at('concurrency'), CONCURRENCY_MAX),
      skipsErrors: oneOf(innerErrors, at('innerErrors'), ['fail', 'skip']) === 'skip',
    };
  }
  fieldsAt(fields, where, ['deps', 'fn', 'equals', 'track', 'merge']);
  const deps = 'deps' in fields ? nodesAt('deps') : [];
  if (deps.length > 0) {
    return { kind: 'derived', name, equals, deps, fn: oneOf(fn, at('fn'), Object.keys(FUNCTIONS) as FunctionName[]) };
  }
  if ('fn' in fields) refuse(where, 'has "fn" but no "deps". A source has no function');
  return { kind: 'source', name, equals };
}

function neededFirst(spec: NodeSpec): readonly string[] {
  if (spec.kind === 'source') return [];
  return spec.kind === 'derived' ? spec.deps : [spec.selector];
}

/** By name, each after what it needs. The order of keys would not do: JavaScript moves those that look like numbers. */
export function readTopology(json: unknown): NodeSpec[] {
  const fields = fieldsAt(json, '"topology"');
  const names = new Set(Object.keys(fields).sort());
  if (names.has('')) refuse('"topology"', 'has a node with no name');
  const specs = new Map([...names].map((name) => [name, readNode(name, fields[name], names)]));
  const made = new Set<NodeSpec>();
  const open = new Set<NodeSpec>();
  for (const root of specs.values()) {
    const path = [{ spec: root, next: 0 }];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const { spec } = top;
      open.add(spec);
      const needed = made.has(spec) ? undefined : specs.get(neededFirst(spec)[top.next++]);
      if (!needed) {
        made.add(spec);
        open.delete(spec);
        path.pop();
      } else if (open.has(needed)) {
        refuse('"topology"', `has a cycle, which ${quote(spec.name)} closes by depending on ${quote(needed.name)}`);
      } else path.push({ spec: needed, next: 0 });
    }
  }
  return [...made];
}
