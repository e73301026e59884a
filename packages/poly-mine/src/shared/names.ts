// A log's names as Poly's. Each depends on its own text alone, so a later log finds the same action or parameter.

/** Keywords are contextual, but one of these where a value is expected would be read as the keyword. */
const KEYWORDS: ReadonlySet<string> = new Set(
  `action after by cancel count decide else emit emits eventually exists false for forall if implies in is leads let
   match max min none on one per post pre reject rejected require self send sum to true under while with _
   recalled lineage decision before`.split(/\s+/),
);

/** What a mined program calls its own fields, constructors and caller. */
const TAKEN_BY_PROGRAM = /^(?:phase|caller|Phase|Start|Done)$|^(?:did|owes|lastTo|After|Before)(?!\p{Ll})/u;
const IDENTIFIER = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;
const LETTERS_MAX = 60;

export const wordsOf = (text: string): string[] =>
  text
    .normalize('NFC')
    .replace(/['’\p{Default_Ignorable_Code_Point}]/gu, '')
    .match(/(?:(?!\p{Pc})\p{ID_Continue})+/gu) ?? [];

export const capitalised = (word: string): string =>
  word.replace(/^./u, (letter) => letter.toUpperCase()).normalize('NFC');

/** For comparing names whatever their case, spaces and punctuation. */
export const loosely = (text: string): string => wordsOf(text.normalize('NFKC')).join('').toLowerCase();

const shortened = (name: string): string => [...name].slice(0, LETTERS_MAX).join('').normalize('NFC');

const isUsable = (name: string): boolean =>
  IDENTIFIER.test(name) && !KEYWORDS.has(name) && !/\p{Default_Ignorable_Code_Point}/u.test(name);

export function actionName(activity: string): string {
  if (isUsable(activity)) return shortened(activity);
  const name = shortened(wordsOf(activity).map(capitalised).join(''));
  return isUsable(name) ? name : `Step${name}`.normalize('NFC');
}

export function parameterName(field: string): string {
  const [first = '', ...rest] = wordsOf(field.replace(/^(?:data|payload|params|fields|attributes)\./, ''));
  const name = shortened(isUsable(field) ? field : first.toLowerCase() + rest.map(capitalised).join(''));
  return isUsable(name) && !TAKEN_BY_PROGRAM.test(name) ? name : `value${capitalised(name)}`.normalize('NFC');
}

/** The name with a mark of the exact text, for texts that would share one. */
export function marked(name: string, text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${name}_${(hash >>> 0).toString(36)}`;
}

export function distinctNames(texts: readonly string[], nameOf: (text: string) => string): string[] {
  const names = texts.map(nameOf);
  const uses = new Map<string, number>();
  for (const name of names) uses.set(name, (uses.get(name) ?? 0) + 1);
  return names.map((name, at) => (uses.get(name) === 1 || name === texts[at] ? name : marked(name, texts[at])));
}
