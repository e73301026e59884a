// Takes a recorded step again through poly-ref. Of the lowered module it uses only the shapes in which intents are written.
import {
  bareName,
  canonicalJson,
  type Intent,
  misfit,
  type Part,
  partsOf,
  type Shape,
  type Value,
  zipPlaces,
} from '@poly-lang/core';
import { type IntentForm, intentToJson, type MachineModule, paramsOf } from '@poly-lang/lower';
import { prepareReference } from '@poly-lang/ref';
import type { Machine } from '@poly-lang/run';
import type { RecordedIntent, Replayed, Replayer, StepEvent } from '@poly-lang/run/ledger';
import { analyseBound } from './sources.ts';

/** poly-ref is prepared once, with this for `self`. It changes places with each instance's id on the way in and out. */
const SELF = '\0the instance itself';

const swapped = (value: Value, id: string): Value =>
  Array.isArray(value) ? value.map((part) => swapped(part, id)) : value === id ? SELF : value === SELF ? id : value;

const swappedAll = (values: readonly Value[], id: string): Value[] => values.map((value) => swapped(value, id));

function swappedIntent(intent: Intent, id: string): Intent {
  return {
    ...intent,
    ...('args' in intent && { args: swappedAll(intent.args, id) }),
    ...('target' in intent && { target: swapped(intent.target, id) }),
    ...('timer' in intent && { timer: { ...intent.timer, index: swappedAll(intent.timer.index, id) } }),
  };
}

/** Whether the value can be read through the shape, whatever its bounds. */
function hasForm(shape: Shape, value: Value): boolean {
  if (shape.kind === 'union' && !shape.constructors[[value].flat()[0] as number]) return false;
  if (shape.kind !== 'union' && Array.isArray(value) !== (shape.kind === 'record' || shape.kind === 'map'))
    return false;
  return value !== undefined && partsOf(shape, value).every((part) => hasForm(part.shape, part.value));
}

/** More than one where two receivers have an action of one name, or one timer has keys of two types. */
function formsOf(module: MachineModule, intent: Intent): IntentForm[] {
  if (intent.kind === 'emit') return [module.intentForms[intent.effect]];
  return module.intentForms.filter((form) => {
    if (form.kind !== intent.kind || ('action' in form && 'action' in intent && form.action !== intent.action))
      return false;
    const isTimed = 'timer' in form && 'timer' in intent;
    if (isTimed && form.timer.name !== intent.timer.name) return false;
    const shapes = [
      ...paramsOf(module, form).map(({ shape }) => shape),
      ...(isTimed && form.timer.index ? [form.timer.index] : []),
    ];
    const values = [...('args' in intent ? intent.args : []), ...(isTimed ? intent.timer.index : [])];
    return shapes.length === values.length && shapes.every((shape, at) => hasForm(shape, values[at]));
  });
}

const shown = (json: unknown): string => String(JSON.stringify(json)).slice(0, 200);

const outcomeText = (kind: string, reason?: string): string => (reason === undefined ? kind : `${kind} (${reason})`);

const differ = (recorded: string, replayed: string): Replayed => ({
  difference: `${recorded}, and poly-ref ${replayed}`,
});

export function replayerOf({ build, plan, module }: Machine): Replayer {
  let isStoredNow = (_: string): boolean => false;
  const { parsed } = analyseBound(build, plan.source);
  const name = bareName(plan.name);
  const reference = prepareReference(parsed, name, { self: SELF, isStored: (body) => isStoredNow(body) });
  const { fields, actions } = reference.description;

  const leavesType = (parts: readonly Part[]): boolean => parts.some((part) => misfit(part, 'type'));
  const argsLeaveType = (intent: Intent): boolean =>
    'args' in intent &&
    formsOf(module, intent).some((form) => leavesType(zipPlaces(paramsOf(module, form), intent.args)));

  function isRecordedAs(intent: Intent, recorded: RecordedIntent | undefined): boolean {
    const text = canonicalJson({ ...recorded, id: undefined });
    return formsOf(module, intent).some(
      (form) =>
        !('args' in intent && leavesType(zipPlaces(paramsOf(module, form), intent.args))) &&
        canonicalJson(intentToJson(module, form, intent)) === text,
    );
  }

  function compareAccepted(
    event: StepEvent,
    after: readonly Value[],
    intents: readonly Intent[],
  ): Replayed | undefined {
    const recorded = outcomeText(event.stepKind, event.rejectReason);
    const isStateOutside = leavesType(zipPlaces(fields, after));
    if (recorded === 'rejected (poisoned)' && (isStateOutside || intents.some(argsLeaveType))) return { parts: [] };
    if (isStateOutside) return differ(recorded, 'leaves a type, which is rejected (poisoned)');
    if (recorded !== 'accepted') return differ(recorded, 'accepts it');
    const state = reference.stateToJson(after);
    if (canonicalJson(state) !== canonicalJson(event.state))
      return differ(`that the state became ${shown(event.state)}`, `gives ${shown(state)}`);
    const isSame =
      event.intents?.length === intents.length &&
      intents.every((intent, at) => isRecordedAs(intent, event.intents?.[at]));
    return isSame ? undefined : differ(`that its intents were ${shown(event.intents)}`, 'gives others');
  }

  return {
    step(id, before, event, isStored) {
      const [state, offer] = [
        reference.stateFromJson(before),
        reference.offerFromJson(event.action, event.data, event.claims),
      ];
      if (!state || !offer) return differ(`that it was offered with ${shown(event.data)}`, 'finds that ill-typed');
      isStoredNow = isStored;
      const pre = swappedAll(state, id);
      const step = reference.step(pre, {
        action: offer.action,
        data: swappedAll(offer.data, id),
        claims: offer.claims && swappedAll(offer.claims, id),
      });
      let difference: Replayed | undefined;
      if (step.outcome === 'accepted') {
        const after = swappedAll(reference.next(pre, step), id);
        difference = compareAccepted(
          event,
          after,
          step.intents.map((intent) => swappedIntent(intent, id)),
        );
        const { params, claims } = actions[offer.action];
        const parts = [
          ...zipPlaces(params, offer.data),
          ...zipPlaces(claims ?? [], offer.claims ?? []),
          ...zipPlaces(fields, after),
        ];
        if (!difference) return { parts };
      } else {
        const recorded = outcomeText(event.stepKind, event.rejectReason);
        const replayed = outcomeText(step.outcome, step.outcome === 'rejected' ? step.reason : undefined);
        difference = recorded === replayed ? { parts: [] } : differ(recorded, `gives ${replayed}`);
      }
      const hasEffect = event.state !== undefined || event.intents !== undefined;
      return 'parts' in difference && hasEffect ? differ('that it had an effect', 'does not accept it') : difference;
    },
    isTerminal: (id, state) => reference.isTerminal(swappedAll(reference.stateFromJson(state) ?? [], id)),
  };
}
