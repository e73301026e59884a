// poly-ref gives an intent as bare values. To show one takes its shapes, which the lowered module lists.
import { type Intent, isEnum, type Place, type Shape, unionParts, type Value } from '@poly-lang/core';
import type { IntentForm, MachineModule } from '@poly-lang/lower';

const allConform = (places: readonly Place[], values: Value): boolean =>
  Array.isArray(values) &&
  values.length === places.length &&
  places.every(({ shape }, at) => conforms(shape, values[at]));

function conforms(shape: Shape, value: Value): boolean {
  switch (shape.kind) {
    case 'bool':
      return typeof value === 'boolean';
    case 'int':
    case 'conf':
      return typeof value === 'number';
    case 'string':
    case 'identity':
      return typeof value === 'string' || value === null;
    case 'record':
      return allConform(shape.fields, value);
    case 'map':
      return allConform(Array(shape.size).fill({ name: '', shape: shape.entry }), value);
    case 'union': {
      const [position, payload] = unionParts(value);
      const fields = typeof position === 'number' && shape.constructors[position]?.fields;
      return isEnum(shape) !== Array.isArray(value) && !!fields && allConform(fields, payload);
    }
  }
}

/** Two receivers may have actions of one name, and one timer keys of several types. */
function isFormOf(form: IntentForm, intent: Intent): boolean {
  if (form.kind !== intent.kind) return false;
  if (form.kind === 'emit') return 'effect' in intent && form.effect === intent.effect;
  if ('action' in form && 'action' in intent && form.action !== intent.action) return false;
  if (form.kind === 'send') return 'args' in intent && allConform(form.params, intent.args);
  const index = form.timer.index ? [{ name: '', shape: form.timer.index }] : [];
  return 'timer' in intent && form.timer.name === intent.timer.name && allConform(index, intent.timer.index);
}

export function formOf({ intentForms }: MachineModule, intent: Intent): IntentForm {
  const form = intentForms.find((each) => isFormOf(each, intent));
  if (!form) throw new Error(`the compiler knows of no such \`${intent.kind}\``);
  return form;
}
