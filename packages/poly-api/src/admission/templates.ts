// Holds a template of `poly.json` to the parameters of its effect, so that a misspelt name stops the build and not a refund.
import type { EffectDescription, Json, Place, Shape } from '@poly-lang/core';
import { at, Fault, oneOf } from '@poly-lang/project/settings';
import { FACTS, type Part, partsOf, wholeValueOf } from '@poly-lang/run/requests';

const TEXT: Shape = { kind: 'string', check: null };

function placesIn(shape: Shape): readonly Place[] {
  if (shape.kind === 'record') return shape.fields;
  if (shape.kind !== 'map') return [];
  const keys = shape.keys ?? Array.from({ length: shape.size }, (_, index) => String(index));
  return keys.map((name) => ({ name, shape: shape.entry }));
}

function shapeNamed(effect: EffectDescription, names: readonly string[], where: string): Shape {
  let places: readonly Place[] = [...effect.params, ...FACTS.map((name) => ({ name, shape: TEXT }))];
  let shape = TEXT;
  for (const name of names) {
    const place = places.find((each) => each.name === name);
    if (!place) {
      const known = places.map((each) => each.name);
      throw new Fault(
        `${where} names {${names.join('.')}}, which the effect \`${effect.name}\` does not have; ${oneOf(name, known, 'that value has no parts.')}`,
      );
    }
    [shape, places] = [place.shape, placesIn(place.shape)];
  }
  return shape;
}

function isText(shape: Shape): boolean {
  if (shape.kind === 'union') return shape.constructors.every(({ fields }) => fields.length === 0);
  return shape.kind === 'identity' ? shape.type !== 'Content' : shape.kind !== 'record' && shape.kind !== 'map';
}

function partsAt(template: string, where: string): Part[] {
  const parts = /\p{Cs}/u.test(template) ? undefined : partsOf(template);
  if (parts) return parts;
  throw new Fault(`${where} is no template. Write {name} for a value, and {{ or }} for a brace itself`);
}

/** Gives the values that it names. */
export function namesInText(effect: EffectDescription, template: string, where: string): (readonly string[])[] {
  const named = partsAt(template, where).filter((part) => typeof part !== 'string');
  const stray = named.find((names) => !isText(shapeNamed(effect, names, where)));
  if (!stray) return named;
  throw new Fault(
    `${where} puts {${stray.join('.')}} in text, which takes only a string, a number, a bool, an enum or an identity other than a Content. Name a part of it, or make it a field of the body`,
  );
}

/** Gives the values that it names. */
export function namesInJson(effect: EffectDescription, template: Json, where: string): (readonly string[])[] {
  if (typeof template === 'string') {
    const whole = wholeValueOf(partsAt(template, where));
    if (whole) shapeNamed(effect, whole, where);
    return whole ? [whole] : namesInText(effect, template, where);
  }
  if (typeof template !== 'object' || template === null) return [];
  return Object.entries(template).flatMap(([key, part]) => {
    if (/[{}]/.test(key)) throw new Fault(`${at(where, key)} has a brace in its name. Only a value can be a template`);
    return namesInJson(effect, part, Array.isArray(template) ? `${where}[${key}]` : at(where, key));
  });
}
