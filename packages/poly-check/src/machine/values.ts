// The values of a state that changes a little at a time. Only the fields, and the entries of maps, that have changed
// are read again.
import type { Place, Shape, Value } from '@poly-lang/core';
import { type Codec, type Reader, rowOf, widthOf } from '@poly-lang/lower';

/** `holder[position]` is read from the slots that start at `offset`. */
interface Piece {
  readonly holder: Value[];
  readonly position: number;
  readonly offset: number;
  readonly read: Reader;
  isStale: boolean;
}

export class Values {
  private readonly slots: Float64Array;
  private readonly fields: Value[];
  private readonly pieceOfSlot: Piece[] = [];
  private readonly stale: Piece[] = [];

  constructor(codec: Codec, fields: readonly Place[], slots: Float64Array) {
    this.slots = slots;
    this.fields = codec.reader(rowOf(fields))(slots, 0) as Value[];
    const add = (holder: Value[], position: number, shape: Shape, read: Reader): void => {
      const piece = { holder, position, offset: this.pieceOfSlot.length, read, isStale: false };
      for (let slot = widthOf(shape); slot > 0; slot--) this.pieceOfSlot.push(piece);
    };
    for (const [field, { shape }] of fields.entries()) {
      const read = codec.reader(shape.kind === 'map' ? shape.entry : shape);
      if (shape.kind !== 'map') add(this.fields, field, shape, read);
      else for (let key = 0; key < shape.size; key++) add(this.fields[field] as Value[], key, shape.entry, read);
    }
  }

  outdate(slot: number): void {
    const piece = this.pieceOfSlot[slot];
    if (!piece.isStale) this.stale.push(piece);
    piece.isStale = true;
  }

  /** The array is reused, and so are those of its maps. */
  current(): readonly Value[] {
    for (let piece = this.stale.pop(); piece; piece = this.stale.pop()) {
      piece.holder[piece.position] = piece.read(this.slots, piece.offset);
      piece.isStale = false;
    }
    return this.fields;
  }
}
