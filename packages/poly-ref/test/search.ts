// The plainest search there is, from the description alone.
import type { Place, Shape, Value } from '@poly-lang/core';
import type { Offer, Reference } from '../src/index.ts';

function range(min: number, max: number): number[] {
  return Array.from({ length: max - min + 1 }, (_, i) => min + i);
}

function product(domains: readonly (readonly Value[])[]): Value[][] {
  return domains.reduce<Value[][]>((rows, domain) => rows.flatMap((row) => domain.map((v) => [...row, v])), [[]]);
}

function rowsOf(places: readonly Place[]): Value[][] {
  return product(places.map(({ shape }) => domainOf(shape)));
}

function domainOf(shape: Shape): readonly Value[] {
  if ('check' in shape && shape.check !== null) {
    return shape.check.kind === 'values' ? shape.check.values : range(shape.check.min, shape.check.max);
  }
  switch (shape.kind) {
    case 'bool':
      return [false, true];
    case 'conf':
      return shape.points;
    case 'identity': {
      const standIns = range(1, shape.standIns).map((n) => String.fromCharCode(64 + n));
      return [...(shape.none ? [null] : []), ...(shape.self ? ['self'] : []), ...standIns];
    }
    case 'record':
      return rowsOf(shape.fields);
    case 'map':
      return product(range(1, shape.size).map(() => domainOf(shape.entry)));
    case 'union':
      if (shape.constructors.every(({ fields }) => fields.length === 0)) return range(0, shape.constructors.length - 1);
      return shape.constructors.flatMap(({ fields }, position) => rowsOf(fields).map((row) => [position, ...row]));
    default:
      if (shape.kind === 'int' && shape.bounds !== null) return range(shape.bounds.min, shape.bounds.max);
      throw new Error('no finite domain');
  }
}

export function offersOf({ description }: Reference): Offer[] {
  return description.actions.flatMap(({ params, claims }, action) =>
    rowsOf(params).flatMap((data) => (claims ? rowsOf(claims) : [null]).map((row) => ({ action, data, claims: row }))),
  );
}

export interface Exploration {
  readonly states: number;
  /** Invariants, step, reject and never properties that are false somewhere. */
  readonly broken: ReadonlySet<'invariant' | 'step' | 'reject'>;
}

export function explore(reference: Reference): Exploration {
  const { fields, properties } = reference.description;
  const domains = fields.map(({ shape }) => new Set(domainOf(shape).map((value) => JSON.stringify(value))));
  const stateKinds = properties.flatMap((p) => {
    if (p.kind === 'liveness') return range(1, 2 * p.cases).map(() => p);
    return p.kind === 'invariant' || p.kind === 'never' ? [p] : [];
  });
  const stepKinds = properties.filter(({ kind }) => kind === 'step' || kind === 'reject' || kind === 'never');
  const offers = offersOf(reference);
  const broken = new Set<'invariant' | 'step' | 'reject'>();
  const seen = new Map([[JSON.stringify(reference.initial), reference.initial]]);
  for (const pre of seen.values()) {
    const truths = reference.stateProbes.map((probe) => probe(pre));
    if (stateKinds.some(({ kind }, i) => kind === 'invariant' && truths[i] === 0)) broken.add('invariant');
    for (const offer of offers) {
      const step = reference.step(pre, offer);
      const post = reference.next(pre, step);
      const moves = step.outcome === 'accepted' && post.every((value, i) => domains[i].has(JSON.stringify(value)));
      if (moves) seen.set(JSON.stringify(post), post);
      stepKinds.forEach((property, i) => {
        if (property.kind !== 'reject' && !moves) return;
        const truth = reference.stepProbes[i](pre, offer, step, post);
        if (property.kind !== 'never') {
          if (truth === 0) broken.add(property.kind === 'reject' ? 'reject' : 'step');
        } else if (truth === 1 && truths[stateKinds.indexOf(property)] === 1) broken.add('step');
      });
    }
  }
  return { states: seen.size, broken };
}
