import { isDeepStrictEqual } from 'node:util';
import { decodeText, jsonOrNothing } from '../files/json.ts';
import { quoted } from '../launch/explain.ts';
import type { Launched } from '../launch/launch.ts';
import type { JsonPath, ReplyForm } from './profile.ts';

export type Reply = { readonly ok: true; readonly text: string } | { readonly ok: false; readonly message: string };

const valueAt = (json: unknown, path: JsonPath): unknown =>
  path.reduce((value, key) => (Object.hasOwn(Object(value), key) ? Object(value)[key] : undefined), json);

function errorIn(json: unknown, paths: readonly JsonPath[]): string {
  const found = paths.map((path) => [valueAt(json, path) ?? []].flat()).find((values) => values.some(Boolean)) ?? [];
  return found.map((value) => (typeof value === 'string' ? value : JSON.stringify(value))).join('\n');
}

/** The drafter's text, where the launch ran to its end and the reply says that it is an answer. */
export function replyOf(launched: Launched, form: ReplyForm): Reply {
  const output = decodeText(launched.stdout);
  const json = form.kind === 'json' ? jsonOrNothing(output) : undefined;
  const said = quoted(form.kind === 'json' && json !== undefined ? errorIn(json, form.errors) : output);
  const failed = (message: string): Reply => ({ ok: false, message });
  const saysItFailed =
    form.kind === 'json' &&
    json !== undefined &&
    Object.entries(form.success).some(([key, value]) => !isDeepStrictEqual(valueAt(json, [key]), value));
  if (saysItFailed && (launched.ok || launched.record.ended === 'failed'))
    return failed(`The drafter reported a failure. Check its login and its quota, and try again.${said}`);
  if (!launched.ok) {
    const onOutput = launched.record.ended === 'failed' ? said.replace(' It said', '\nOn its output it said') : '';
    return failed(launched.message + onOutput);
  }
  if (form.kind === 'text') return { ok: true, text: output };
  const pinAgain = 'Pin it again with the profile that fits it.';
  if (json === undefined)
    return failed(`The drafter's reply is not the JSON that its profile expects. ${pinAgain}${said}`);
  const text = valueAt(json, form.text);
  if (typeof text === 'string') return { ok: true, text };
  return failed(`The drafter's reply has no text at \`${form.text.join('.')}\`. ${pinAgain}${said}`);
}
