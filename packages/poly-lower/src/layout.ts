// A shape, reduced to what reading and writing its slots needs. Every layout has the same members, so that an engine
// walks them quickly.
import { isEnum, type Place, type Shape } from '@poly-lang/core';
import { payloadOffset, widthOf } from './slots.ts';

export interface Layout {
  readonly kind: 'number' | 'bool' | 'string' | 'identity' | 'row' | 'union';
  readonly width: number;
  /** A row's parts in order, or a row for each constructor of a union. */
  readonly parts: readonly Layout[];
  /** For a constructor's row, how far into the union its payload starts. */
  readonly start: number;
}

const layout = (kind: Layout['kind'], width = 1, parts: readonly Layout[] = [], start = 0): Layout => ({
  kind,
  width,
  parts,
  start,
});

const known = new WeakMap<Shape, Layout>();

export function layoutOf(shape: Shape): Layout {
  if (!known.has(shape)) known.set(shape, newLayout(shape));
  return known.get(shape) as Layout;
}

function newLayout(shape: Shape): Layout {
  const width = widthOf(shape);
  const partsOf = (places: readonly Place[]): Layout[] => places.map((place) => layoutOf(place.shape));
  switch (shape.kind) {
    case 'bool':
    case 'string':
    case 'identity':
      return layout(shape.kind);
    case 'record':
      return layout('row', width, partsOf(shape.fields));
    case 'map':
      return layout('row', width, Array(shape.size).fill(layoutOf(shape.entry)));
    case 'union': {
      if (isEnum(shape)) return layout('number');
      const rows = shape.constructors.map(({ fields }, tag) =>
        layout('row', width, partsOf(fields), payloadOffset(shape, tag)),
      );
      return layout('union', width, rows);
    }
    default:
      return layout('number');
  }
}
