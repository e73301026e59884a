// The run-time row of the step table that rejects data outside its domain.
import type { Place, Shape } from '@poly-lang/core';
import {
  anyOf,
  block,
  captured,
  constantSlots,
  type Emitter,
  equal,
  freshName,
  line,
  number,
  type Operand,
  rejectIf,
  slotOf,
} from './emitter.ts';
import { NONE_SLOT, offsetsOf, payloadOffset, widthOf } from './slots.ts';

type InData = Extract<Operand, { array: string }>;

export function guardDomains(emitter: Emitter, places: readonly Place[], first: InData): void {
  const offsets = offsetsOf(places);
  for (const [at, { shape }] of places.entries())
    guardDomain(emitter, shape, { ...first, offset: first.offset + offsets[at] });
}

/** Leaves the block out when there is nothing to put in it. */
function blockIfAny(emitter: Emitter, head: string, body: () => void): void {
  const [lines] = captured(emitter, body);
  if (lines.length === 0) return;
  block(emitter, head, () => {
    for (const text of lines) line(emitter, text);
  });
}

function guardDomain(emitter: Emitter, shape: Shape, value: InData): void {
  const check = 'check' in shape ? shape.check : null;
  const slot = slotOf(value, 0);
  if (check?.disclosed) return;
  if (check?.kind === 'range') {
    rejectIf(emitter, `${slot} < ${number(check.min)} || ${slot} > ${number(check.max)}`);
  } else if (check) {
    rejectIf(
      emitter,
      `!${anyOf(check.values.map((listed) => equal(value, { slots: constantSlots(emitter, shape, listed) }, shape)))}`,
    );
  } else if (shape.kind === 'identity' && !shape.none) {
    rejectIf(emitter, `${slot} === ${NONE_SLOT}`);
  } else if (shape.kind === 'record') {
    guardDomains(emitter, shape.fields, value);
  } else if (shape.kind === 'union') {
    for (const [tag, { fields }] of shape.constructors.entries()) {
      blockIfAny(emitter, `if (${slot} === ${tag})`, () =>
        guardDomains(emitter, fields, { ...value, offset: value.offset + payloadOffset(shape, tag) }),
      );
    }
  } else if (shape.kind === 'map') {
    const base = freshName(emitter);
    blockIfAny(
      emitter,
      `for (let ${base} = ${value.base}; ${base} < ${value.base} + ${widthOf(shape)}; ${base} += ${widthOf(shape.entry)})`,
      () => guardDomain(emitter, shape.entry, { ...value, base }),
    );
  }
}
