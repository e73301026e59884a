// Which statements of a Cedar text hold. The engine's time goes by the statements and keys that it is given, so for
// each effect and each set of known inputs it is first asked, once, what it can settle without their values.
// What is left is preparsed, and asked once for each class of inputs that those statements can tell apart.
import type { Json, JsonObject } from '@poly-lang/core';
import { classifier } from './policy-stretches.ts';

/** For one effect. Past this many, they are forgotten, and Cedar is asked again. */
const ANSWERS_MAX = 256;
const CLASS_LENGTH_MAX = 512;

interface Message {
  readonly message: string;
}

type Answer<Success> = Success | { readonly type: 'failure'; readonly errors: readonly Message[] };

const REQUEST = {
  principal: { type: 'Poly::Instance', id: '' },
  action: { type: 'Poly::Action', id: 'emit' },
  resource: { type: 'Poly::Intent', id: '' },
  entities: [] as never[],
};

type Request = typeof REQUEST & { context: Record<string, never> };
type Statements = { staticPolicies: Record<string, string> };

/** The part of what `loadEngine('cedar')` gives that a policy needs. */
export interface Cedar {
  policySetTextToParts(text: string): Answer<{ type: 'success'; policies: string[]; policy_templates: string[] }>;
  policyToJson(text: string): Answer<{ type: 'success'; json: { annotations?: Record<string, string> } }>;
  preparsePolicySet(id: string, policies: Statements): Answer<{ type: 'success' }>;
  isAuthorizedPartial(call: Request & { policies: Statements }): Answer<{
    type: 'residuals';
    response: { satisfied: string[]; errored: string[]; nontrivialResiduals: string[]; residuals: object };
  }>;
  statefulIsAuthorized(call: Request & { preparsedPolicySetId: string }): Answer<{
    type: 'success';
    response: { diagnostics: { reason: string[]; errors: { policyId: string; error: Message }[] } };
  }>;
}

function succeeded<Success extends { type: 'success' | 'residuals' }>(answer: Answer<Success>): Success {
  if (answer.type !== 'failure') return answer;
  throw new Error(`Cedar failed: ${answer.errors.map(({ message }) => message).join('; ')}`);
}

interface Statement {
  readonly text: string;
  readonly json: object;
}

/** Each statement by its `@id`. Cedar names only the `forbid`s that hold, once one does, so all must be such. */
function statementsIn(cedar: Cedar, text: string, ids: readonly string[]): Map<string, Statement> {
  const { policies, policy_templates } = succeeded(cedar.policySetTextToParts(text));
  const statements = new Map(
    policies.map((each) => {
      const { json } = succeeded(cedar.policyToJson(each));
      return [Reflect.get(json, 'effect') === 'forbid' ? (json.annotations?.id ?? '') : '', { text: each, json }];
    }),
  );
  if (policies.length + policy_templates.length === ids.length && ids.every((id) => statements.has(id)))
    return statements;
  throw new Error('The Cedar text does not have the statements that its plan lists.');
}

/** What is left to ask once the effect and the known inputs are fixed. */
export type Narrowed = (inputs: JsonObject) => ReadonlySet<string>;

/** A failure is not remembered. */
function remembering(classOf: (inputs: JsonObject) => string, ask: Narrowed): Narrowed {
  const answers = new Map<string, ReadonlySet<string>>();
  return (inputs) => {
    const key = classOf(inputs);
    const answer = answers.get(key) ?? ask(inputs);
    if (answers.size >= ANSWERS_MAX) answers.clear();
    if (key.length <= CLASS_LENGTH_MAX) answers.set(key, answer);
    return answer;
  };
}

export function openEngine(
  cedar: Cedar,
  text: string,
  ids: readonly string[],
): (declared: JsonObject, known: readonly string[]) => Narrowed {
  const statements = statementsIn(cedar, text, ids);
  const among = (chosen: readonly string[]): Statements => ({
    staticPolicies: Object.fromEntries(
      [...statements].flatMap(([id, each]) => (chosen.includes(id) ? [[id, each.text]] : [])),
    ),
  });
  const preparsed = new Map<string, string>();

  function preparse(chosen: readonly string[]): string {
    const key = chosen.toSorted().join(' ');
    // The engine keeps one table of these for the whole process.
    const id = preparsed.get(key) ?? crypto.randomUUID();
    if (!preparsed.has(key)) succeeded(cedar.preparsePolicySet(id, among(chosen)));
    preparsed.set(key, id);
    return id;
  }

  const requestWith = (context: JsonObject): Request => ({ ...REQUEST, context: context as Request['context'] });

  return (declared, known) => {
    const open = known.map((key): [string, Json] => [key, { __extn: { fn: 'unknown', arg: key } }]);
    const call = { ...requestWith({ ...declared, ...Object.fromEntries(open) }), policies: among(ids) };
    const { satisfied, errored, nontrivialResiduals, residuals } = succeeded(cedar.isAuthorizedPartial(call)).response;
    const skipped = [...errored, ...ids.filter((id) => !Object.hasOwn(residuals, id))];
    if (skipped.length > 0) throw new Error(`Cedar skipped ${skipped.join(', ')}.`);
    const settled = new Set(satisfied);
    if (nontrivialResiduals.length === 0) return () => settled;

    const preparsedPolicySetId = preparse(nontrivialResiduals);
    const texts = Object.values(among(nontrivialResiduals).staticPolicies);
    // A key that is left out wrongly is an error to Cedar, since none of these is ever tested with `has`.
    const read = Object.fromEntries(Object.entries(declared).filter(([key]) => texts.some((it) => it.includes(key))));
    const classOf = classifier(nontrivialResiduals.flatMap((id) => statements.get(id)?.json ?? []));
    return remembering(classOf, (inputs) => {
      const answer = cedar.statefulIsAuthorized({ ...requestWith({ ...read, ...inputs }), preparsedPolicySetId });
      const { reason, errors } = succeeded(answer).response.diagnostics;
      if (errors.length > 0) throw new Error(`Cedar skipped ${errors[0].policyId}: ${errors[0].error.message}`);
      return new Set([...satisfied, ...reason]);
    });
  };
}
