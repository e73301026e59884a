import type { Place, Shape } from '@poly-lang/core';
import { SELF } from '@poly-lang/lang';
import { type Codec, createCodec, type MachineModule, rowOf, widthOf } from '@poly-lang/lower';
import type { Offer } from '@poly-lang/ref';
import { perSlot, rowsOf, standIn } from './domains.ts';

/** Every action with every value of its data and claims, numbered in text order. */
export interface Offers {
  readonly list: readonly Offer[];
  readonly actions: Int32Array;
  /** Where each offer's slots start in `data`. */
  readonly starts: Int32Array;
  readonly data: Float64Array;
}

/** A codec in which the stand-ins have the numbers right after `self`, so that they pack as a range. */
export function checkingCodec(module: MachineModule): Codec {
  const codec = createCodec(module, SELF);
  const { fields, actions } = module.description;
  const places: Place[] = [...fields, ...actions.flatMap(({ params, claims }) => [...params, ...(claims ?? [])])];
  const slot = new Float64Array(1);
  let interned = 0;
  const internStandIns = (shape: Shape): [] | undefined => {
    while (shape.kind === 'identity' && interned < shape.standIns) codec.write(shape, standIn(interned++), slot, 0);
    return ['record', 'map', 'union'].includes(shape.kind) ? undefined : [];
  };
  perSlot<unknown>(rowOf(places), internStandIns, () => null);
  return codec;
}

/** One action with every value of its data and claims. */
export function offersOf(action: number, params: readonly Place[], claims: readonly Place[] | null): Offer[] {
  const claimed = claims ? rowsOf(claims) : [null];
  return rowsOf(params).flatMap((data) => claimed.map((each) => ({ action, data, claims: each })));
}

export function listOffers(codec: Codec): Offers {
  const { actions } = codec.module.description;
  const list = actions.flatMap(({ params, claims }, action) => offersOf(action, params, claims));
  const shapes = actions.map(({ params, claims }) => [rowOf(params), rowOf(claims ?? [])]);
  const data = new Float64Array(
    list.reduce((sum, { action }) => sum + widthOf(shapes[action][0]) + widthOf(shapes[action][1]), 0),
  );
  let end = 0;
  const starts = Int32Array.from(list, (offer) => {
    const [params, claims] = shapes[offer.action];
    const start = end;
    codec.write(params, offer.data, data, start);
    codec.write(claims, offer.claims ?? [], data, start + widthOf(params));
    end += widthOf(params) + widthOf(claims);
    return start;
  });
  return { list, actions: Int32Array.from(list, ({ action }) => action), starts, data };
}
