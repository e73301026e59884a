// From JSON to a typed offer, with what only the store can say of it: that each `Ref` and `Content` names something.
import {
  type Json,
  type JsonObject,
  misfit,
  type Part,
  partsOf,
  placesToJson,
  showNumber,
  zipPlaces,
} from '@poly-lang/core';
import { placesFromJson } from '@poly-lang/lower';
import { RuntimeError } from '../errors.ts';
import type { Work } from '../store/work.ts';
import { isBodyId, isInstanceId } from './ids.ts';
import { whyNotPlaces } from './ill-typed.ts';
import { type Machine, noSuch } from './programs.ts';

const DATA_LENGTH_MAX = 65_536;

export interface Offer {
  readonly action: string;
  readonly data: JsonObject;
  /** Only the declared fields. Absent if they are missing or malformed, or the handler asks for none. */
  readonly claims?: JsonObject;
  /** The parameters and the claims. */
  readonly parts: readonly Part[];
  readonly missingBodies: readonly string[];
}

/** The parts themselves and all within them. */
function everyPart(parts: readonly Part[], stopAt: (part: Part) => boolean = () => false): Part[] {
  return parts.flatMap((part) => {
    const inner = stopAt(part) ? [] : partsOf(part.shape, part.value);
    return [
      part,
      ...everyPart(
        inner.map((each) => ({ ...each, name: part.name + each.name })),
        stopAt,
      ),
    ];
  });
}

const checkOf = ({ shape }: Part) => ('check' in shape ? shape.check : null);

/** The parts that the check never saw. A quantity's few values stand for all, so it is never among them. */
export function outsideDomain(parts: readonly Part[]): Part[] {
  return everyPart(parts, (part) => checkOf(part) !== null).filter(
    (part) => checkOf(part) && !(part.shape.kind === 'int' && part.shape.quantity) && misfit(part, 'domain'),
  );
}

/** The first part for which a step would reject the offer, whatever the state. */
export function unacceptable(parts: readonly Part[]): Part | undefined {
  const isStrayNone = ({ shape, value }: Part): boolean => shape.kind === 'identity' && !shape.none && value === null;
  return outsideDomain(parts).find((part) => !checkOf(part)?.disclosed) ?? everyPart(parts).find(isStrayNone);
}

/** A `Ref<M>` names `M` as its machine's module does. */
function machineBehind({ plan }: Machine, type: string): string | undefined {
  const name = /^Ref<(.*)>$/.exec(type)?.[1];
  return name === undefined || name.includes('.') ? name : plan.name.replace(/[^.]+$/, () => name);
}

/** Throws for a `Ref` to no instance of its machine, and gives each `Content` that names no body. */
export async function resolveIdentities(work: Work, machine: Machine, parts: readonly Part[]): Promise<string[]> {
  const missingBodies: string[] = [];
  for (const { name, shape, value } of everyPart(parts)) {
    if (shape.kind !== 'identity' || typeof value !== 'string') continue;
    if (shape.type === 'Content') {
      const body = isBodyId(value) ? await work.get('bodies', value) : undefined;
      if (!body || body.erasedAt !== null) missingBodies.push(value);
    }
    const wanted = machineBehind(machine, shape.type);
    if (wanted && (!isInstanceId(value) || (await work.get('instances', value))?.machine !== wanted))
      throw new RuntimeError(
        'bad-request',
        `\`${name}\` must be the id of an instance of ${wanted}. Create that first.`,
      );
  }
  return missingBodies;
}

/** Only for what comes from outside. What a step puts together from its state must reach its action whatever its size. */
export function refuseOversized(action: string, parts: readonly Part[]): void {
  if (JSON.stringify(parts.map(({ value }) => value)).length <= DATA_LENGTH_MAX) return;
  throw new RuntimeError(
    'too-large',
    `The data of ${action} is over ${showNumber(DATA_LENGTH_MAX)} characters. Store a long text with \`put\`, and pass it as a \`Content\`.`,
  );
}

/** Throws `RuntimeError` for an unknown action, and for data that is ill-typed. */
export async function readOffer(
  work: Work,
  machine: Machine,
  action: unknown,
  json: unknown,
  claimed?: Json,
): Promise<Offer> {
  const { name, actions } = machine.module.description;
  const declared = actions.find((each) => each.name === action);
  if (!declared)
    throw new RuntimeError(
      'bad-request',
      `${name} has no action ${noSuch(
        action,
        actions.map((each) => each.name),
      )}`,
    );
  const { params, claims } = declared;
  const values = placesFromJson(params, json as Json);
  if (!values)
    throw new RuntimeError(
      'bad-request',
      `The data of ${declared.name} is ill-typed: ${whyNotPlaces(params, json, 'data')}`,
    );
  const claimValues = claims && placesFromJson(claims, claimed, 'ignored');
  const parts = [...zipPlaces(params, values), ...(claims && claimValues ? zipPlaces(claims, claimValues) : [])];
  return {
    action: declared.name,
    data: placesToJson(params, values),
    ...(claims && claimValues && { claims: placesToJson(claims, claimValues) }),
    parts,
    missingBodies: await resolveIdentities(work, machine, parts),
  };
}

/** Whether it is how `readOffer` or `refuseOversized` turns data away. */
export const isBadRequest = (error: unknown): error is RuntimeError =>
  error instanceof RuntimeError && (error.code === 'bad-request' || error.code === 'too-large');
